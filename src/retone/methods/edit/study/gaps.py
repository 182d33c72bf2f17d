"""Wordings that nobody uses, though their parts are common.

A language model finds "highly avoid" no stranger than a phrase of rare words. But both of its words are so common
that a large corpus would hold it, if it were English.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from retone.text.ngrams import NgramCounts, Ngrams
from retone.text.sentences import at_every_pause
from retone.text.tokens import Words

ORDER = 4
MAX_WORDS = 4_000_000


@dataclass
class Gaps:
    table: NgramCounts

    @classmethod
    def learn(cls, sentences: Sequence[Words]) -> Gaps:
        sample = sentences[:: sum(map(len, sentences)) // MAX_WORDS + 1]
        clauses = [clause for words in sample for clause in at_every_pause(words)]
        return cls(NgramCounts.count([clauses], ORDER, ORDER * MAX_WORDS))

    def cost(self, sentences: Sequence[Words]) -> np.ndarray:
        """The log of how much rarer each n-gram is than its two halves lead one to expect, summed."""
        ngrams = Ngrams.of(sentences, ORDER)
        counts = self.table.counts[self.table.rows(ngrams.keys), 0].astype(float)
        before = np.roll(counts, 1, 1)
        before[:, ngrams.starts] = counts[0, -1]  # As many openings as ends.
        overlaps = np.vstack([np.full_like(before[0], self.table.totals[0]), before[:-2].clip(1)])
        expected = before[:-1] * counts[:-1] / overlaps
        missing = np.log((expected + 1) / (counts[1:] + 1)).clip(0)
        return ngrams.per_sentence((missing * ngrams.distinct()[1:]).sum(0))
