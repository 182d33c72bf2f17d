"""Batches by length."""

from collections.abc import Sequence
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
