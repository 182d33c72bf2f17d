"""Batches by length."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np


def batches_by_length(
    lengths: Sequence[int] | np.ndarray, words: int, rng: np.random.Generator | None = None, *, exact: bool = False
) -> list[np.ndarray]:
    """Indices in batches of similar length, each of at most `words` words with its padding.

    With `rng`, batches are drawn and ordered at random. With `exact`, no batch mixes lengths.
    """
    lengths = np.asarray(lengths)
    order = np.arange(len(lengths)) if rng is None else rng.permutation(len(lengths))
    order = order[np.argsort(-lengths[order], kind="stable")]
    descending = -lengths[order]
    batches, start = [], 0
    while start < len(order):
        longest = int(lengths[order[start]])
        end = start + max(1, words // max(longest, 1))
        if exact:
            end = min(end, int(np.searchsorted(descending, -longest, side="right")))
        batches.append(order[start:end])
        start = end
    return batches if rng is None else [batches[at] for at in rng.permutation(len(batches))]


def pad(rows: Sequence[Sequence[int]], fill: int = 0) -> np.ndarray:
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    padded = np.full((len(rows), lengths.max(initial=0)), fill, np.int64)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), np.int64)
    return padded


@dataclass
class Encoded:
    """Sentences of word ids, end to end in one array, and the style of each."""

    words: np.ndarray
    lengths: np.ndarray
    styles: np.ndarray

    @classmethod
    def of(cls, styles: Sequence[Sequence[Sequence[int]]]) -> Encoded:
        sentences = list(chain.from_iterable(styles))
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        words = np.fromiter(chain.from_iterable(sentences), np.int64, lengths.sum())
        return cls(words, lengths, np.repeat(np.arange(len(styles)), list(map(len, styles))))

    @cached_property
    def starts(self) -> np.ndarray:
        return self.lengths.cumsum() - self.lengths

    def batches(self, words: int, rng: np.random.Generator | None = None) -> list[np.ndarray]:
        return batches_by_length(self.lengths, words, rng, exact=True)

    def take(self, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The words [batch, length] and styles of sentences that all have one length."""
        length = int(self.lengths[batch[0]])
        places = self.starts[batch, None] + np.arange(length)
        return self.words[places], self.styles[batch]

    def counts(self, vocabulary: int) -> np.ndarray:
        """[styles, vocabulary]"""
        cells = np.repeat(self.styles, self.lengths) * vocabulary + self.words
        return np.bincount(cells, minlength=(self.styles.max() + 1) * vocabulary).reshape(-1, vocabulary)

    def to_lists(self) -> list[list[int]]:
        words = self.words.tolist()
        return [
            words[start:end] for start, end in zip(self.starts.tolist(), self.lengths.cumsum().tolist(), strict=True)
        ]
