"""A decoder that reads and writes through one table of word vectors."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from retone.nn.decoding import State
from retone.nn.device import pick_device, send
from retone.nn.vocabulary import BOUNDARY
from retone.nn.words import sampled_cross_entropy

HIDDEN = -1  # In place of a word id: a word that is not shown. Its vector is zero.
WEIGHTS = "autoencoder.safetensors"


class Network(nn.Module, ABC):
    """A subclass is made from the settings, the number of words and the number of styles."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.randn(words, width) / 2)
        self.word_bias = nn.Parameter(torch.zeros(words))

    @property
    def device(self) -> torch.device:
        return self.vectors.device

    def embed(self, words: Tensor) -> Tensor:
        words = send(words, self.device)
        return functional.embedding(words.clamp_min(0), self.vectors) * (words != HIDDEN)[..., None]

    @abstractmethod
    def decode(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        """The vectors of the words so far [batch, steps, width] -> vectors near those of the next words."""

    def teacher(self, words: Tensor) -> Tensor:
        """The decoder's inputs under teacher forcing."""
        return self.embed(functional.pad(words, (1, 0), value=BOUNDARY))

    def surprise(self, outputs: Tensor, words: Tensor) -> Tensor:
        """The summed loss of the decoder's outputs, which should be these sentences."""
        targets = functional.pad(words, (0, 1), value=BOUNDARY).flatten()
        return sampled_cross_entropy(outputs.flatten(0, 1), targets, self.vectors, self.word_bias)

    def rebuilding_loss(self, words: Tensor, state: State) -> Tensor:
        return self.surprise(self.decode(self.teacher(words), state)[0], words)

    def save(self, folder: Path) -> None:
        save_file({name: weight.cpu().clone() for name, weight in self.state_dict().items()}, folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path, settings: Any, styles: int, device: str) -> Self:
        weights = load_file(folder / WEIGHTS)
        network = cls(settings, len(weights["vectors"]), styles)  # type: ignore[call-arg]
        network.load_state_dict(weights)
        return network.to(pick_device(device)).eval()


class Labels(nn.Embedding):
    """A learnt vector for each style."""

    def __init__(self, styles: int, width: int) -> None:
        super().__init__(styles, width)
        nn.init.normal_(self.weight, std=0.5)

    def forward(self, styles: Tensor) -> Tensor:
        return super().forward(send(styles, self.weight.device))

    def toward(self, styles: Tensor, target: int, strength: float) -> Tensor:
        """That share of the way from each style's vector to the target's."""
        return self(styles).lerp(self.weight[target], strength)


def keep_only(words: Tensor, kept: Tensor) -> tuple[Tensor, Tensor]:
    """The kept words moved to the front of each row, a boundary after them, and then padding; and their count."""
    words, kept = functional.pad(words, (0, 1), value=BOUNDARY), functional.pad(kept, (0, 1), value=True)
    lengths = kept.sum(1)
    order = (~kept).byte().argsort(dim=1, stable=True)[:, : int(lengths.max())]
    return words.masked_fill(~kept, HIDDEN).gather(1, order), lengths
