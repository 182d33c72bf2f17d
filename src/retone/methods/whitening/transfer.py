"""Encode, whiten, stylize, decode."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor

from retone.methods.seq2seq.stretch import StretchingWriter
from retone.methods.seq2seq.writer import BATCH_WORDS, Batch
from retone.methods.whitening.algebra import Style, affine_map
from retone.methods.whitening.network import Autoencoder
from retone.nn.batching import Encoded
from retone.nn.decoding import State
from retone.text import chinese
from retone.text.tokens import Words

STYLES = "styles.safetensors"
STYLE_SENTENCES = 40_000  # Enough to settle a covariance.


@dataclass
class Whitening(StretchingWriter):
    network: Autoencoder
    styles: list[Style] = field(default_factory=list)
    _maps: dict[tuple[int, int], list[Tensor]] = field(default_factory=dict)

    network_class, rebuilds_at_zero = Autoencoder, True

    @torch.no_grad()
    def style_of(self, sentences: Sequence[Words]) -> Style:
        encoded = Encoded.of([list(map(self.vocabulary.encode, sentences))])
        batches = (torch.from_numpy(encoded.take(batch)[0]) for batch in encoded.batches(BATCH_WORDS))
        return Style.of(self.network.encode(words)[0].cpu().numpy() for words in batches)

    def encode(self, words: Tensor) -> State:
        return self.network.encode(words)

    def start(self, batch: Batch, target: int, strength: float) -> State:
        styles, (codes, memory) = batch.styles, batch.encoded
        codes = codes.clone()
        for style in set(styles.tolist()) - {target}:
            if (style, target) not in self._maps:
                arrays = affine_map(self.styles[style], self.styles[target])
                self._maps[style, target] = [torch.from_numpy(array).to(codes) for array in arrays]
            (matrix, offset), rows = self._maps[style, target], styles == style
            codes[rows] = codes[rows].lerp(codes[rows] @ matrix + offset, strength)
        return self.network.start(codes, memory)

    def add_style(self, sentences: Sequence[Words], folder: Path) -> None:
        sample = sentences[:: len(sentences) // STYLE_SENTENCES + 1]
        self._save_styles([*self.styles, self.style_of(list(map(chinese.group, sample)))], folder)

    def save(self, folder: Path) -> None:
        super().save(folder)
        self._save_styles(self.styles, folder)

    def _save_styles(self, styles: list[Style], folder: Path) -> None:
        arrays = {
            "means": np.stack([style.mean for style in styles]),
            "covariances": np.stack([style.covariance for style in styles]),
            "gain": np.array([self.stretch]),
        }
        save_file(arrays, folder / STYLES)

    def load_more(self, folder: Path) -> None:
        saved = load_file(folder / STYLES)
        self.styles = list(map(Style, saved["means"], saved["covariances"], strict=True))
        self.stretch = saved["gain"].item()


load = Whitening.load
