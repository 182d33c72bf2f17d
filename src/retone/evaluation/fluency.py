"""Perplexity under a pretrained language model; for a masked one, pseudo-perplexity."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForMaskedLM
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING

from retone.evaluation.normalize import normalize
from retone.nn.batching import batches_by_length, pad
from retone.nn.device import fast_products, mixed_precision, pick_device
from retone.nn.pretrained import explaining_failure, load_pretrained

MODELS = {"en": "distilbert/distilgpt2", "zh": "google-bert/bert-base-chinese"}
MASK_STRIDE = 7  # Masking every seventh token at once is near the rate that BERT was trained on.
BATCH_LOGITS = {"cpu": 7_500_000, "cuda": 100_000_000}  # Past 32 MB, malloc maps fresh pages for every batch.
OPTION = "--fluency-model "


class Fluency:
    def __init__(self, name: str, device: str = "auto") -> None:
        with explaining_failure(name, OPTION):
            self.masked = type(AutoConfig.from_pretrained(name)) in MODEL_FOR_MASKED_LM_MAPPING
        kind = AutoModelForMaskedLM if self.masked else AutoModelForCausalLM
        model, self.tokenizer = load_pretrained(kind, name, OPTION)
        # What a text follows. Chinese GPT-2s have BERT's tokenizer, and so only the last.
        starts = (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id, self.tokenizer.cls_token_id)
        self.start = next((token for token in starts if token is not None), None)
        self.device = pick_device(device)
        self.model = model.to(self.device).eval()
        self.label = f"{'pseudo-perplexity' if self.masked else 'perplexity'} under {name}"
        self._known: dict[str, tuple[float, int]] = {}  # Systems share many outputs.

    def surprise(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, 2]: each text's negative log-likelihood, and its number of tokens."""
        texts = [text[:1].upper() + text[1:] for text in map(normalize, texts)]
        if new := sorted(set(texts).difference(self._known)):
            limit = self.model.config.max_position_embeddings - 2
            rows = self.tokenizer(new, add_special_tokens=self.masked, truncation=True, max_length=limit)["input_ids"]
            if not self.masked:
                rows = [[self.start, *row] for row in rows]
            words = BATCH_LOGITS.get(self.device.type, BATCH_LOGITS["cpu"]) // self.model.config.vocab_size
            for batch in batches_by_length(list(map(len, rows)), words):
                tokens = torch.from_numpy(pad([rows[at] for at in batch], -1)).to(self.device)
                with torch.no_grad(), fast_products(self.device):
                    losses, scored = self._masked(tokens) if self.masked else self._causal(tokens)
                totals = zip((losses * scored).sum(1).tolist(), scored.sum(1).tolist(), strict=True)
                self._known.update(zip((new[at] for at in batch), totals, strict=True))
        return np.array([self._known[text] for text in texts])

    def _losses(self, inputs: Tensor, present: Tensor, targets: Tensor) -> Tensor:
        logits = self.model(inputs.clamp_min(0), attention_mask=present).logits
        # Cross-entropy in place: a second array as large as the logits costs more than the arithmetic.
        logits = logits.float().sub_(logits.amax(2, keepdim=True))
        chosen = logits.gather(2, targets.clamp_min(0)[..., None])[..., 0]
        return logits.clamp_min_(-60).exp_().sum(2).log() - chosen  # Denormal numbers are slow.

    def _causal(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        tokens = functional.pad(tokens, (0, int(tokens.shape[1] == 1)), value=-1)  # A batch of empty texts.
        inputs, targets = tokens[:, :-1], tokens[:, 1:]
        return self._losses(inputs, inputs >= 0, targets), targets >= 0

    def _masked(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        present, positions = tokens >= 0, torch.arange(tokens.shape[1], device=self.device)
        scored = (positions > 0) & (positions < present.sum(1, keepdim=True) - 1)
        losses = torch.zeros(tokens.shape, device=self.device)
        for phase in range(MASK_STRIDE):
            hidden = scored & (positions % MASK_STRIDE == phase)
            with mixed_precision(self.device):
                losses += hidden * self._losses(
                    tokens.masked_fill(hidden, self.tokenizer.mask_token_id), present, tokens
                )
        return losses, scored
