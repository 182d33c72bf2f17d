"""A fast second opinion on a rewrite: its style, what is left of the old one, and how well its words fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from retone.text.ngrams import NgramCounts, Ngrams
from retone.text.tokens import Words

FILE = "critic.safetensors"
ORDER = 3
WHOLE = 16  # Words. Longer sentences are learnt from clause by clause.
WEAK = 0.27  # Evidence below this is topic or chance, not style.
BORROWED = 0.05  # How much other styles' counts weigh in a style's language model.
RARITY_FORGIVEN = 0.7  # Fit should not reward swapping a precise word for a common one.


@dataclass
class Opinion:
    """One value for each sentence, except for `evidence`."""

    margin: np.ndarray  # The log-odds of the target style against its nearest rival.
    residue: np.ndarray  # Evidence of the source style, summed over the words that have much.
    fit: np.ndarray  # The log-probability under the target's n-gram model, with rarity mostly forgiven.
    evidence: np.ndarray  # For each word of the source style, where 1 is a typical sentence's strongest word.
    starts: np.ndarray  # Where each sentence's words begin in `evidence`.


@dataclass
class Critic:
    table: NgramCounts
    weights: np.ndarray  # [n-grams + 1, styles]: a logistic regression.
    units: np.ndarray  # [styles, styles]: the evidence of a typical strongest word, by source and target.

    def review(self, sentences: Sequence[Words], sources: np.ndarray | int, target: int) -> Opinion:
        ngrams = Ngrams.of(sentences, ORDER)
        rows = self.table.rows(ngrams.keys)
        weights = self.weights.take(rows, 0) * ngrams.distinct()[..., None]  # [order, words, styles]
        logits = ngrams.per_sentence(weights.sum(0))
        margin = logits[:, target] - np.delete(logits, target, 1).max(1)

        words = np.arange(rows.shape[1])
        source = np.broadcast_to(sources, len(sentences)).repeat(np.diff(ngrams.starts, append=len(words)))
        leaning = weights[:, words, source] - weights[:, :, target]
        evidence = _in_context(leaning, ngrams.starts) / self.units[source, target]
        residue = ngrams.per_sentence((evidence - WEAK).clip(0))
        return Opinion(margin, residue, self._fit(ngrams, rows, target), evidence, ngrams.starts)

    def fit(self, sentences: Sequence[Words], styles: np.ndarray) -> np.ndarray:
        """How well each sentence fits its own style."""
        ngrams = Ngrams.of(sentences, ORDER)
        rows = self.table.rows(ngrams.keys)
        return sum(self._fit(ngrams, rows, style) * (styles == style) for style in np.unique(styles))

    def _fit(self, ngrams: Ngrams, rows: np.ndarray, style: int) -> np.ndarray:
        mix = np.full(len(self.table.totals), BORROWED, np.float32)
        mix[style] = 1
        counts = self.table.counts.take(rows, 0) @ mix
        total = self.table.totals @ mix
        alone = (counts[0] + 0.5) / total
        chance = alone
        for order in range(1, ORDER):
            contexts = np.roll(counts[order - 1], 1)
            contexts[ngrams.starts] = counts[
                0, -1
            ]  # The last word is a boundary, and there is one a sentence.
            # As in Witten-Bell smoothing, with a context's number of continuations guessed from its count.
            prior = 2 + 2 * contexts**0.6
            chance = (counts[order] + prior * chance) / (contexts + prior)
        return ngrams.per_sentence(np.log(chance) - RARITY_FORGIVEN * np.log(alone) - 1)

    def save(self, folder: Path) -> None:
        save_file({**vars(self.table), "weights": self.weights, "units": self.units}, folder / FILE)

    @classmethod
    def load(cls, folder: Path) -> "Critic":
        arrays = load_file(folder / FILE)
        weights, units = arrays.pop("weights"), arrays.pop("units")
        return cls(NgramCounts(**arrays), weights, units)


def _in_context(leaning: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """From each n-gram's weight [order, words], each word's evidence.

    A word has its own weight and its share of each longer n-gram's. The n-grams that end at it can also
    overrule it with their whole weight, which is how "not friendly" holds no praise.
    """
    shared = leaning[0].copy()
    for order in range(1, len(leaning)):
        for back in range(order + 1):
            shared[: len(shared) - back] += leaning[order, back:] / (order + 1)
    evidence = np.minimum(shared, np.maximum(leaning.sum(0), shared - np.abs(leaning[0])))
    evidence[starts - 1] = 0  # Boundaries.
    return evidence
