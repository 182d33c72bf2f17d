"""Counts of word n-grams for each style, kept as sorted hashes so that whole batches are looked up at once."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from retone.text.tokens import Words

MIX = np.uint64(0x9E3779B97F4A7C15)
_BOUNDARY = "\n"


@lru_cache(maxsize=200_000)
def _hash(word: str) -> int:
    data = word.encode("utf-8", "replace")
    return zlib.crc32(data) << 32 | zlib.crc32(data[::-1] + b"\0")


@dataclass
class Ngrams:
    """The n-grams that end at each word of some sentences. Each sentence ends with a boundary word."""

    keys: np.ndarray  # [order, words]: row n holds the (n + 1)-grams.
    starts: np.ndarray  # [sentences]: where each sentence's words begin.

    @classmethod
    def of(cls, sentences: Sequence[Words], order: int) -> Ngrams:
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences)) + 1
        words = chain.from_iterable(chain.from_iterable((words, (_BOUNDARY,)) for words in sentences))
        hashes = np.fromiter(map(_hash, words), np.uint64, lengths.sum())
        starts = lengths.cumsum() - lengths
        keys, opening = [hashes], np.array([_hash(_BOUNDARY)], np.uint64)
        for _ in range(order - 1):
            context = np.roll(keys[-1], 1)
            context[starts] = opening
            keys.append(context * MIX + hashes)
        return cls(np.stack(keys), starts)

    def distinct(self) -> np.ndarray:
        """[order, words]: False where a sentence is too young for a longer n-gram, which repeats a shorter."""
        return np.concatenate([np.ones_like(self.keys[:1], bool), self.keys[1:] != self.keys[:-1]])

    def per_sentence(self, values: np.ndarray, combine: np.ufunc = np.add) -> np.ndarray:
        return combine.reduceat(values, self.starts) if len(self.starts) else values


@dataclass
class NgramCounts:
    keys: np.ndarray  # [n-grams], sorted.
    counts: np.ndarray  # [n-grams + 1, styles]; the last row is zero and stands for every other n-gram.
    totals: np.ndarray  # [styles]: words counted.

    @classmethod
    def count(cls, styles: Sequence[Sequence[Words]], order: int, max_size: int) -> NgramCounts:
        """Count n-grams up to `order`, and keep the `max_size` commonest."""
        table = cls(np.zeros(0, np.uint64), np.zeros((1, 0), np.uint32), np.zeros(0, np.int64))
        for sentences in styles:
            table = table.with_style(sentences, order)
        commonest = np.argsort(-table.counts[:-1].sum(1, dtype=np.int64), kind="stable")[:max_size]
        commonest.sort()
        return cls(table.keys[commonest], table.counts[np.append(commonest, -1)], table.totals)

    def with_style(self, sentences: Sequence[Words], order: int) -> NgramCounts:
        ngrams = Ngrams.of(sentences, order)
        seen, times = np.unique(ngrams.keys[ngrams.distinct()], return_counts=True)
        keys = np.union1d(self.keys, seen)
        counts = np.zeros((len(keys) + 1, len(self.totals) + 1), np.uint32)
        counts[np.searchsorted(keys, self.keys), :-1] = self.counts[:-1]
        counts[np.searchsorted(keys, seen), -1] = times
        return NgramCounts(keys, counts, np.append(self.totals, ngrams.keys.shape[1]))

    def rows(self, keys: np.ndarray) -> np.ndarray:
        """The row of `counts` for each key."""
        at = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[at] == keys, at, len(self.keys))
