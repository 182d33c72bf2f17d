"""Markers: phrases of 1 to 4 words whose add-one count in one style is many times that in any other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor

from retone.methods.delete_only.settings import Settings
from retone.nn.vocabulary import SPECIAL
from retone.text.ngrams import NgramCounts, Ngrams
from retone.text.tokens import Words

FILE = "markers.safetensors"
ORDER, MAX_NGRAMS = 4, 300_000
THRESHOLDS = (2.0, 15.0)  # The paper's, for Yelp, is the highest.
MARKED = 0.8  # The share of sentences that should have a marker.


@dataclass
class Markers:
    table: NgramCounts
    threshold: float
    shortest: bool

    @classmethod
    def learn(cls, styles: Sequence[Sequence[Words]], settings: Settings) -> Markers:
        markers = cls(NgramCounts.count(styles, ORDER, MAX_NGRAMS), settings.threshold or 0, settings.shortest_markers)
        if not settings.threshold:
            strongest = []
            for style, sentences in enumerate(styles):
                ngrams = Ngrams.of(sentences[:: len(sentences) // 5_000 + 1], ORDER)
                ratios = markers._ratios[markers.table.rows(ngrams.keys), style]
                strongest.append(ngrams.per_sentence(ratios.max(0), np.maximum))
            markers.threshold = float(np.quantile(np.concatenate(strongest), 1 - MARKED).clip(*THRESHOLDS))
        return markers

    @cached_property
    def _ratios(self) -> np.ndarray:
        """[n-grams, styles]"""
        totals = self.table.totals
        counts = self.table.counts * (totals.mean() / totals).astype(np.float32) + 1
        return counts / np.stack([np.delete(counts, style, 1).max(1) for style in range(len(totals))], 1)

    def find(self, words: Tensor, styles: Tensor, spelling: Sequence[str], strength: float = 1) -> Tensor:
        """[batch, length]: which words are part of a marker of their sentence's style."""
        batch, length = words.shape
        keys = Ngrams.of([[spelling[word] for word in row] for row in words.tolist()], ORDER).keys
        ratios = self._ratios[self.table.rows(keys).reshape(ORDER, batch, -1), styles.numpy()[:, None]]
        salient = np.log(ratios) * strength >= np.log(self.threshold)
        marked = np.zeros((batch, length), bool)
        for size in range(1, min(ORDER, length) + 1):
            windows = [marked[:, at : length - size + 1 + at] for at in range(size)]
            found = salient[size - 1, :, size - 1 : length]
            if self.shortest:
                found &= ~np.any(windows, 0)
            for window in windows:
                window |= found
        return torch.from_numpy(marked) & (words >= len(SPECIAL))

    def save(self, folder: Path) -> None:
        save_file({**vars(self.table), "rule": np.array([self.threshold, self.shortest])}, folder / FILE)

    @classmethod
    def load(cls, folder: Path) -> Markers:
        arrays = load_file(folder / FILE)
        threshold, shortest = arrays.pop("rule").tolist()
        return cls(NgramCounts(**arrays), threshold, bool(shortest))
