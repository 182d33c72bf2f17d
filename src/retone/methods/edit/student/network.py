"""The student: a pretrained encoder reads the sentence once, and a small LSTM walks along it and acts."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from retone.methods.edit.student.script import WRITE
from retone.nn.device import mixed_precision

TOP_WORDS = 8


def _with_neighbours(words: Tensor) -> Tensor:
    padded = functional.pad(words, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2], words, padded[:, 2:]], -1)


def _by_words(states: Tensor, firsts: Tensor) -> Tensor:
    """Sum each word's pieces, and keep the size of the sum that of one piece."""
    ends = torch.maximum(functional.pad(firsts[:, 1:], (0, 1)), firsts + 1)
    at = torch.arange(states.shape[1], device=states.device)
    within = ((at >= firsts[..., None]) & (at < ends[..., None])).to(states.dtype)
    return within / within.sum(-1, keepdim=True).sqrt() @ states


class Memory(nn.Module):
    """A vector of its own for each of some pieces, to learn by heart what becomes of a rare word. Others get zeros."""

    def __init__(self, pieces: list[int], vocabulary: int, width: int) -> None:
        super().__init__()
        self.rows = nn.Buffer(torch.zeros(vocabulary, dtype=torch.int64))
        self.rows[pieces] = torch.arange(1, len(pieces) + 1)
        self.vectors = nn.Embedding.from_pretrained(torch.zeros(len(pieces) + 1, width), freeze=False, padding_idx=0)

    def forward(self, pieces: Tensor) -> Tensor:
        return self.vectors(self.rows[pieces])


class Glance(nn.Module):
    """Mixes each word with its two neighbours, at a fraction of the cost of an encoder's layer."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Sequential(
            nn.Linear(3 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width), nn.Dropout(dropout)
        )

    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        return words + self.mix(_with_neighbours(self.norm(words) * present))


class Reader(nn.Module):
    writing: Tensor

    def __init__(
        self,
        encoder: nn.Module,
        actions: nn.Embedding,
        writing: Tensor,
        memory: Memory,
        styles: int,
        glances: int,
        dropout: float,
    ) -> None:
        """`actions` is the walker's table, and `writing` each piece's row in it: a word is read as it is written."""
        super().__init__()
        self.encoder, self.actions, self.memory, width = encoder, actions, memory, actions.embedding_dim
        self.register_buffer("writing", writing)
        self.pieces: nn.Embedding = encoder.get_input_embeddings()  # type: ignore[operator]
        self.pieces.requires_grad_(False)  # So that words the corpus lacks stay near the ones it has.
        self.style = nn.Embedding(styles, self.pieces.embedding_dim)
        nn.init.normal_(self.style.weight, std=0.01)
        self.narrow = nn.Linear(encoder.config.hidden_size + self.pieces.embedding_dim, width)  # type: ignore[union-attr]
        self.place_style = nn.Embedding(styles, width)
        self.glances = nn.ModuleList(Glance(width, dropout) for _ in range(glances))
        self.place = nn.Sequential(nn.Dropout(dropout), nn.Linear(4 * width, width), nn.LayerNorm(width))

    def forward(self, pieces: Tensor, firsts: Tensor, targets: Tensor) -> Tensor:
        """[batch, words + 1, width]: what the walker sees before each word, and at the end."""
        ids = pieces.clamp_min(0)
        vectors = self.pieces(ids)
        inputs = vectors + self.style(targets)[:, None]
        mask = (pieces < 0)[:, None, None].to(inputs.dtype) * -1e4
        states = self.encoder(inputs_embeds=inputs, attention_mask=mask, return_dict=False)[0]
        # What replaces a word depends on the word itself, which context blurs.
        states = torch.cat([states, functional.layer_norm(vectors, [self.pieces.embedding_dim])], -1)
        states = self.narrow(states) + self.actions(self.writing[ids]) + self.memory(ids)
        words = _by_words(states, firsts) + 0.1 * self.place_style(targets)[:, None]
        present = functional.pad(firsts[:, 1:], (1, 0), value=1)[..., None] > 0
        for glance in self.glances:
            words = glance(words, present)
        behind, here = words[:, :-1], words[:, 1:]
        ahead = torch.cat([words[:, 2:], words[:, :1]], 1)
        ahead = torch.where((torch.cat([firsts[:, 2:], firsts[:, :1]], 1) > 0)[..., None], ahead, words[:, :1])
        return self.place(torch.cat([behind, here, ahead, words[:, :1].expand_as(here)], -1))


class Walker(nn.Module):
    def __init__(self, words: int, width: int, dropout: float) -> None:
        super().__init__()
        self.actions = nn.Embedding(WRITE + words + 1, width)  # The last stands for any word it cannot write.
        self.word_bias = nn.Parameter(torch.zeros(words + 1))
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.mix = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * width, width), nn.GELU())
        self.kind = nn.Linear(width, 3)
        self.query = nn.Linear(width, width)

    def forward(self, places: Tensor, previous: Tensor) -> Tensor:
        """Whole scripts at once, for training: [batch, steps] -> thoughts [batch, steps, width]."""
        inputs = places + self.actions(previous)
        return self.mix(torch.cat([self.lstm(inputs)[0], inputs], -1))

    def word_logits(self, thoughts: Tensor, among: Tensor | slice = slice(None)) -> Tensor:
        scale = self.actions.embedding_dim**-0.5 * 4
        vectors = self.actions.weight[WRITE:][among]
        return functional.linear(self.query(thoughts) * scale, vectors, self.word_bias[among])


class Step(nn.Module):
    """One step of the walker, with the LSTM spelt out so that its matrix products can be quantized."""

    def __init__(self, walker: Walker) -> None:
        super().__init__()
        self.walker = walker

    def forward(self, places: Tensor, previous: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, ...]:
        walker, lstm = self.walker, self.walker.lstm
        inputs = places + walker.actions(previous)
        gates = functional.linear(inputs, lstm.weight_ih_l0, lstm.bias_ih_l0)  # type: ignore[arg-type]
        gates = gates + functional.linear(hidden, lstm.weight_hh_l0, lstm.bias_hh_l0)  # type: ignore[arg-type]
        let_in, remember, new, let_out = gates.float().split(lstm.hidden_size, -1)
        cell = remember.sigmoid() * cell + let_in.sigmoid() * new.tanh()
        hidden = let_out.sigmoid() * cell.tanh()
        thoughts = walker.mix(torch.cat([hidden, inputs], -1))
        return walker.kind(thoughts).float().log_softmax(-1), thoughts, hidden, cell


class Write(nn.Module):
    """The likeliest words to write, and their log-probabilities."""

    def __init__(self, walker: Walker) -> None:
        super().__init__()
        self.walker = walker

    def forward(self, thoughts: Tensor) -> tuple[Tensor, Tensor]:
        chances = self.walker.word_logits(thoughts).float().softmax(-1)[:, :-1]
        best, words = chances.topk(min(TOP_WORDS, len(self.walker.word_bias) - 1))
        return best.clamp_min(1e-20).log(), words


class Student(nn.Module):
    def __init__(self, reader: Reader, walker: Walker) -> None:
        super().__init__()
        self.reader, self.walker = reader, walker

    def graphs(self) -> dict[str, nn.Module]:
        """The three functions that the search calls."""
        return {"read": self.reader, "step": Step(self.walker), "write": Write(self.walker)}

    @torch.no_grad()
    def run(self, graph: str, *inputs: np.ndarray, exact: bool = False) -> list[np.ndarray]:
        device = self.walker.word_bias.device
        with mixed_precision(device, enabled=not exact and graph == "read"):
            outputs = self.graphs()[graph](*(torch.from_numpy(array).to(device) for array in inputs))
        outputs = outputs if isinstance(outputs, tuple) else [outputs]
        return [(output.float() if output.is_floating_point() else output).cpu().numpy() for output in outputs]
