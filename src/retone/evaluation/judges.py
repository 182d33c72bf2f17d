"""Style classifiers that score rewrites. They take no part in training a method or choosing its output."""

import hashlib
import os
import random
import shutil
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import platformdirs
import torch
from filelock import FileLock
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from torch.nn import functional

from retone.console import note
from retone.corpus.read import Corpus
from retone.evaluation.normalize import normalize
from retone.nn.batching import batches_by_length, pad
from retone.nn.device import fast_products, pick_device
from retone.nn.loop import Plan, Task, fit
from retone.nn.vocabulary import Vocabulary
from retone.run import Run
from retone.text.tokens import tokenize

KINDS = ("bert", "textcnn")
ENCODERS = {"en": ("distilbert/distilbert-base-uncased", None), "zh": ("google-bert/bert-base-chinese", 4)}
RECIPE = 1  # Raise it when judges are trained differently, so that cached ones are not used.
PAD = -1


class Judge(Task):
    lines: int  # The most to train on, over all styles.
    training_length: int
    batch_words: int
    learning_rate: float
    epochs: tuple[int, int]  # With all those lines, and at most with fewer.

    @abstractmethod
    def encode(self, texts: list[str]) -> list[list[int]]: ...

    @abstractmethod
    def logits(self, words: Tensor) -> Tensor:
        """[batch, length], padded with PAD -> [batch, styles]"""

    def learn(self, corpus: Corpus, run: Run) -> None:
        share = self.lines // len(corpus.styles)
        train = [random.Random(0).sample(texts, min(share, len(texts))) for texts in corpus.train.values()]
        sizes = torch.tensor(list(map(len, train)))
        self._weights = sizes.sum() / sizes / len(sizes)
        self._train, self._dev = self._examples(train), self._examples([t[:250] for t in corpus.dev.values()])
        epochs = np.clip(self.lines / len(self._train), *self.epochs)
        fit(self, Plan("judge", epochs, self.learning_rate, checks=2), run)

    def _examples(self, styles: list[list[str]]) -> list[tuple[list[int], int]]:
        encoded = (self.encode(list(map(normalize, texts))) for texts in styles)
        return [(ids[: self.training_length], style) for style, rows in enumerate(encoded) for ids in rows]

    def batches(self, rng: np.random.Generator) -> Sequence[np.ndarray]:
        lengths = [len(ids) for ids, _ in self._train]
        return batches_by_length(lengths, min(self.batch_words, max(100, sum(lengths) // 50)), rng)

    def loss(self, batch: np.ndarray) -> Tensor:
        rows, styles = zip(*(self._train[at] for at in batch), strict=True)
        logits = self.logits(torch.from_numpy(pad(rows, PAD)).to(self.device))
        return functional.cross_entropy(logits, torch.tensor(styles).to(self.device), self._weights.to(self.device))

    def dev_loss(self) -> float:
        rows, styles = zip(*self._dev, strict=True)
        return functional.cross_entropy(self._score(rows), torch.tensor(styles)).item()

    @torch.no_grad()
    def _score(self, rows: Sequence[list[int]]) -> Tensor:
        batches = batches_by_length(list(map(len, rows)), 2_000)
        padded = (torch.from_numpy(pad([rows[at] for at in batch], PAD)).to(self.device) for batch in batches)
        return torch.cat([self.logits(words).float().cpu() for words in padded])[np.concatenate(batches).argsort()]

    @cached_property
    def _verdicts(self) -> dict[str, int]:
        """Systems share many outputs."""
        return {}

    def classify(self, texts: Sequence[str]) -> np.ndarray:
        """The index of each text's style."""
        normal = list(map(normalize, texts))
        if new := sorted(set(normal).difference(self._verdicts)):
            with fast_products(self.device):
                self._verdicts.update(zip(new, self._score(self.encode(new)).argmax(1).tolist(), strict=True))
        return np.array([self._verdicts[text] for text in normal])


class BertJudge(Judge):
    """A fine-tuned BERT, as in Wang, Lin and Yang (2021)."""

    lines, training_length, batch_words, learning_rate, epochs = 16_000, 40, 640, 5e-5, (1, 4)

    def __init__(self, encoder: str, layers: int | None, styles: int) -> None:
        from transformers import AutoModelForSequenceClassification

        from retone.nn.pretrained import load_pretrained

        kind = AutoModelForSequenceClassification
        model, self.tokenizer = load_pretrained(kind, encoder, "--judge-model ", layers, num_labels=styles)
        model.get_input_embeddings().requires_grad_(False)
        self.network, self.max_length = model, min(512, model.config.max_position_embeddings - 2)

    def encode(self, texts: list[str]) -> list[list[int]]:
        return self.tokenizer(texts, truncation=True, max_length=self.max_length)["input_ids"]

    def logits(self, words: Tensor) -> Tensor:
        return self.network(words.masked_fill(words == PAD, self.tokenizer.pad_token_id), words != PAD).logits


class _TextCnn(nn.Module):
    def __init__(self, words: int, styles: int, width: int = 128, sizes: Sequence[int] = (3, 4, 5)) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, width)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.filters = nn.ModuleList(nn.Linear(size * width, width) for size in sizes)
        self.output = nn.Sequential(nn.Dropout(0.5), nn.Linear(width * len(sizes), styles))
        self.sizes = sizes

    def forward(self, words: Tensor) -> Tensor:
        present = (words != PAD)[..., None]
        vectors = self.embedding(words.clamp_min(0)) * present
        features = []
        for size, layer in zip(self.sizes, self.filters, strict=True):
            windows = functional.pad(vectors, (0, 0, size // 2, (size - 1) // 2)).unfold(1, size, 1).flatten(2)
            features.append((layer(windows).relu() * present).amax(1))
        return self.output(torch.cat(features, 1))


class CnnJudge(Judge):
    """Kim's (2014) TextCNN, as in Huang and Zhang (2020)."""

    lines, training_length, batch_words, learning_rate, epochs = 200_000, 128, 2_500, 2e-3, (2, 4)

    def __init__(self, corpus: Corpus) -> None:
        sample = (text for texts in corpus.train.values() for text in texts[:: len(texts) // 30_000 + 1])
        self.vocabulary = Vocabulary.learn((tokenize(normalize(text)).words for text in sample), 20_000, 2)
        self.network = _TextCnn(len(self.vocabulary), len(corpus.styles))

    def encode(self, texts: list[str]) -> list[list[int]]:
        return [self.vocabulary.encode(tokenize(text).words) or [PAD] for text in texts]

    def logits(self, words: Tensor) -> Tensor:
        return self.network(words)


def cache_folder() -> Path:
    return Path(os.environ.get("RETONE_CACHE") or platformdirs.user_cache_dir("retone"))


def get_judge(kind: str, corpus: Corpus, language: str, encoder: str | None = None, device: str = "auto") -> Judge:
    """The judge for a corpus, trained on first use."""
    name, layers = (encoder, None) if encoder else ENCODERS[language]
    torch.manual_seed(0)
    judge = BertJudge(name, layers, len(corpus.styles)) if kind == "bert" else CnnJudge(corpus)
    # TextCNN's weights fit only the words that the tokenizer found when it was trained.
    origin = judge.vocabulary.words if isinstance(judge, CnnJudge) else name
    key = hashlib.sha256(repr((RECIPE, origin, corpus.checksum())).encode()).hexdigest()[:16]
    weights = cache_folder() / "judges" / f"{kind}-{key}.safetensors"
    weights.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(weights.with_suffix(".lock")):
        if not weights.exists():
            note(f"Training the {kind} judge for this corpus. It will be kept in {weights.parent}.")
            run = Run(weights.with_suffix(".partial"), device=device)
            run.folder.mkdir(exist_ok=True)
            judge.learn(corpus, run)
            save_model(judge.network.cpu(), str(run.folder / weights.name))
            (run.folder / weights.name).replace(weights)
            shutil.rmtree(run.folder)
    load_model(judge.network, weights)
    judge.network.to(pick_device(device)).eval()
    return judge
