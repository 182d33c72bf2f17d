"""A fast second opinion on a rewrite: its style, what is left of the old one, and how well its words fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from retone.methods.base import Sentence
from retone.methods.edit.grammar import scope
from retone.text.ngrams import NgramCounts, Ngrams
from retone.text.tokens import Words

FILE = "critic.safetensors"
OWN = ("weights", "marks", "units", "denied")
ORDER = 3
WHOLE = 16  # Words. Longer sentences are learnt from clause by clause.
NOWHERE = "<?>"  # A word that is in no n-gram, to show a phrase out of any context.
WEAK = 0.2  # Evidence below this is topic or chance, not style.
VOUCHED = 6.0  # What a negated marker adds to the margin, for each unit of its mark.
ATTESTED = 3  # How often an n-gram must have been seen to overrule its last word.
LISTED = 2.0  # A faint marker is no mere topic in a list with a strong one of the other style.
BORROWED = 0.05  # How much other styles' counts weigh in a style's language model.
RARITY_FORGIVEN = 0.7  # Fit should not reward swapping a precise word for a common one.
_AND = Ngrams.of([["and"]], 1).keys[0, 0]
_AS_WELL = Ngrams.of([["as", "well"]], 2).keys[1, 1]  # It only means "too".


@dataclass
class Opinion:
    """One value for each sentence, except for `evidence`."""

    margin: np.ndarray  # How far the target style leads its nearest rival. Real text has about 6.
    vouched: np.ndarray  # What negated markers add to that, since classifiers take "not noisy" for a complaint.
    residue: np.ndarray  # Evidence of the source style, summed over the words that have much.
    trace: np.ndarray  # Likewise, of the faint evidence that many half-flipped words have, such as "spacious".
    fit: np.ndarray  # The log-probability under the target's n-gram model, with rarity mostly forgiven.
    evidence: np.ndarray  # For each word, of the source style. A strong marker has 1.
    starts: np.ndarray  # Where each sentence's words begin in `evidence`.

    def strongest(self) -> np.ndarray:
        return np.maximum.reduceat(self.evidence, self.starts)

    def by_sentence(self) -> list[np.ndarray]:
        return [own[:-1] for own in np.split(self.evidence, self.starts[1:])]


@dataclass
class Critic:
    table: NgramCounts
    weights: np.ndarray  # [n-grams + 1, styles]: a logistic regression.
    marks: np.ndarray  # Likewise: how much each whole word marks each style. NaN for other n-grams.
    units: np.ndarray  # [styles, styles]: the mark of a strong marker, by source and target.
    denied: np.ndarray | None = None  # Where the styles are opposites: like `marks`, for words that are negated.

    def review(
        self, sentences: Sequence[Words], sources: np.ndarray | int, target: int, fit_to_source: bool = False
    ) -> Opinion:
        ngrams = Ngrams.of(sentences, ORDER)
        rows = self.table.rows(ngrams.keys)
        logits = self.logits(ngrams, rows)
        margin = logits[:, target] - np.delete(logits, target, 1).max(1)
        source = np.broadcast_to(sources, len(sentences)).repeat(np.diff(ngrams.starts, append=rows.shape[1]))
        marks, lengths, turned = self._marks(ngrams, rows, source, target)
        marks /= self.units[source, target]
        evidence = marks * np.where(turned, 1, self._standing(rows, source, target))
        evidence[ngrams.keys[1] == _AS_WELL] = 0
        evidence[_listed_with(marks < -2 * WEAK, ngrams)] *= LISTED
        vouched = VOUCHED * ngrams.per_sentence((-marks - WEAK / 2).clip(0, 0.5) * turned / lengths)
        residue = ngrams.per_sentence((evidence - WEAK).clip(0) / lengths)
        trace = ngrams.per_sentence((evidence - WEAK / 4).clip(0, WEAK) / lengths)
        fit = self._fit(ngrams, rows, source if fit_to_source else np.full_like(source, target))
        return Opinion(margin + vouched, vouched, residue, trace, fit, evidence, ngrams.starts)

    def rates(self, words: Words) -> np.ndarray:
        """[words, styles]: the share of each style's text that each word makes up."""
        return self.rates_of(Ngrams.of([words], 1).keys[0, :-1])

    def rates_of(self, keys: np.ndarray) -> np.ndarray:
        return (self.table.counts[self.table.rows(keys)] + 0.5) / self.table.totals

    def widened(self, keys: np.ndarray) -> Critic:
        """With room for n-grams that were never counted."""
        keys = np.union1d(self.table.keys, keys)
        rows = np.append(self.table.rows(keys), -1)
        own = {name: array[rows] for name in OWN if name != "units" and (array := getattr(self, name)) is not None}
        return replace(self, table=NgramCounts(keys, self.table.counts[rows], self.table.totals), **own)

    def poles(self) -> tuple[int, int]:
        """The two styles that differ most."""
        return divmod(int(self.units.argmax()), len(self.units))

    def logits(self, ngrams: Ngrams, rows: np.ndarray) -> np.ndarray:
        return ngrams.per_sentence((self.weights.take(rows, 0) * ngrams.distinct()[..., None]).sum(0))

    def _marks(
        self, ngrams: Ngrams, rows: np.ndarray, source: np.ndarray, target: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mark and the length of the longest whole word over each place, and whether a negation turned it.

        Chinese words span several places.
        """
        found = (self.marks[rows, source] - self.marks[rows, target]).astype(np.float32)
        turned = np.zeros(rows.shape, bool)
        if self.denied is not None:
            roles, orders = scope.roles_of(ngrams), np.arange(ORDER)[:, None]
            ends = (np.flatnonzero(scope.negated(roles)) + orders).clip(max=rows.shape[1] - 1)
            denied = self.denied[rows[orders, ends], source[ends]] - self.denied[rows[orders, ends], target]
            turned[orders, ends] = denied * found[orders, ends] < 0
            found[orders, ends] = np.where(np.isnan(denied), found[orders, ends], denied)
        marks, lengths = np.nan_to_num(found[0]), np.ones(rows.shape[1])
        for order in range(1, ORDER):
            ends = np.flatnonzero(~np.isnan(found[order]))
            for back in range(order + 1):
                marks[ends - back], lengths[ends - back] = found[order, ends], order + 1
                turned[0, ends - back] = turned[order, ends]
        if turned.any():  # "No" marks nothing in "no complaints".
            marks[scope.leading_to(turned[0] & (marks < -WEAK * self.units[source, target]), roles)] = 0
        return marks, lengths, turned[0]

    def _standing(self, rows: np.ndarray, source: np.ndarray, target: int) -> np.ndarray:
        """From 1 to 0 as the words before a word turn it to the target's side, as in "not friendly"."""
        counts, totals = self.table.counts, self.table.totals
        standing = np.ones(rows.shape[1])
        for row in rows[1:]:
            here, there = counts[row, source], counts[row, target]
            leaning = np.log((here + 0.1) / (there + 0.1) * totals[target] / totals[source])
            standing = np.where(here + there >= ATTESTED, (leaning + 1).clip(0, 1), standing)
        return standing

    @cached_property
    def _pooled(self) -> np.ndarray:
        return self.table.counts.sum(1, dtype=np.float32)

    def _fit(self, ngrams: Ngrams, rows: np.ndarray, style: np.ndarray) -> np.ndarray:
        totals = self.table.totals
        counts = self.table.counts[rows, style] + BORROWED * self._pooled[rows]
        alone = (counts[0] + 0.5) / (totals[style] + BORROWED * totals.sum())
        chance = alone
        for order in range(1, ORDER):
            contexts = np.roll(counts[order - 1], 1)
            contexts[ngrams.starts] = counts[0, np.roll(ngrams.starts, -1) - 1]  # As many openings as ends.
            # As in Witten-Bell smoothing, with a context's number of continuations guessed from its count.
            prior = 2 + 2 * contexts**0.6
            chance = (counts[order] + prior * chance) / (contexts + prior)
        # No word earns more than being no surprise, or set phrases would be written for their own sake.
        return ngrams.per_sentence((np.log(chance) - RARITY_FORGIVEN * np.log(alone)).clip(max=0))

    def save(self, folder: Path) -> None:
        own = {name: array for name in OWN if (array := getattr(self, name)) is not None}
        save_file(vars(self.table) | own | {"weights": self.weights.astype(np.float16)}, folder / FILE)

    @classmethod
    def load(cls, folder: Path) -> Critic:
        arrays = load_file(folder / FILE)
        own = {name: arrays.pop(name) for name in OWN if name in arrays}
        own["weights"] = own["weights"].astype(np.float32)
        return cls(NgramCounts(**arrays), **own)


def words_and_styles(sentences: Sequence[Sentence]) -> tuple[list[Words], np.ndarray]:
    """As a review takes them."""
    return [s.words for s in sentences], np.array([s.style for s in sentences])


def _listed_with(markers: np.ndarray, ngrams: Ngrams) -> np.ndarray:
    """The words that an "and" joins to one of these markers, as "polite" is in "polite and very slow"."""
    joins = ngrams.keys[0] == _AND
    ahead = np.roll(markers, -1) | np.roll(markers, -2)
    return np.roll(joins & ahead, -1) | np.roll(joins & np.roll(markers, 1), 1)
