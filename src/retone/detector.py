"""The style detector that every model carries: naive Bayes over n-gram counts.

It is made of counts alone, so a style can be added without the examples of the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from retone.text.ngrams import NgramCounts, Ngrams
from retone.text.tokens import Words

FILE = "detector.safetensors"
ORDER = 3
MAX_NGRAMS = 150_000
MAX_SENTENCES = 300_000
SMOOTHING = 1.0
MARGIN = 0.6  # In log-odds: the lead over the target that a style needs before a sentence counts as in it.
MARKER = 2.5  # The log of how much commoner in one style a word must be to mark it.


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


@dataclass
class Detector:
    table: NgramCounts
    scale: float = 1.0  # Turns naive Bayes's overconfident scores into log-odds.

    @classmethod
    def learn(cls, train: Sequence[Sequence[Words]], dev: Sequence[Sequence[Words]]) -> Detector:
        samples = [style[:: len(style) // MAX_SENTENCES + 1] for style in train]
        detector = cls(NgramCounts.count(samples, ORDER, MAX_NGRAMS))
        scores = [detector.log_odds(sentences) for sentences in dev]

        def loss(scale: float) -> float:
            return -sum(np.log(softmax(s * scale)[:, style] + 1e-3).mean() for style, s in enumerate(scores))

        detector.scale = float(min(np.geomspace(0.05, 3, 30), key=loss))
        return detector

    def with_style(self, sentences: Sequence[Words]) -> Detector:
        return Detector(self.table.with_style(sentences, ORDER), self.scale)

    @cached_property
    def _weights(self) -> np.ndarray:
        totals = self.table.totals
        rates = np.log(self.table.counts * (totals.mean() / totals).astype(np.float32) + SMOOTHING)
        return rates - rates.mean(1, keepdims=True)

    def log_odds(self, sentences: Sequence[Words]) -> np.ndarray:
        """[sentences, styles]"""
        ngrams = Ngrams.of(sentences, ORDER)
        evidence = ngrams.per_sentence(self._weights[self.table.rows(ngrams.keys)].sum(0))
        # Long sentences pile up chance evidence, which grows with the root of their length.
        lengths = np.diff(ngrams.starts, append=ngrams.keys.shape[1])
        return evidence * self.scale / np.sqrt(lengths)[:, None]

    def marks_a_style(self, word: str) -> bool:
        key = Ngrams.of([[word]], 1).keys[0, :1]
        return bool(np.ptp(self._weights[self.table.rows(key)]) > MARKER)

    def save(self, folder: Path) -> None:
        save_file({**vars(self.table), "scale": np.array([self.scale])}, folder / FILE)

    @classmethod
    def load(cls, folder: Path) -> Detector:
        arrays = load_file(folder / FILE)
        scale = arrays.pop("scale").item()
        return cls(NgramCounts(**arrays), scale)
