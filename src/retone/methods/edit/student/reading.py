"""The encoder's one pass over some sentences. Any number of searches can then walk along them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retone.methods.base import Sentence
from retone.methods.edit.student.graphs import Graphs
from retone.methods.edit.student.pieces import Pieces
from retone.nn.batching import batches_by_length, pad
from retone.text.tokens import PROTECTED, is_symbol

BATCH_PIECES = 400  # Few enough to stay in the CPU's cache.


class Reading(NamedTuple):
    places: np.ndarray  # [all places, width]: what the walker sees before each word, and at each end.
    starts: np.ndarray  # Where each sentence's places begin.
    lengths: np.ndarray
    deletable: np.ndarray  # [sentences, words + 1]: False for protected words and at the end.

    def only(self, rows: np.ndarray) -> Reading:
        return Reading(self.places, self.starts[rows], self.lengths[rows], self.deletable[rows])


def read(graphs: Graphs, pieces: Pieces, sentences: Sequence[Sentence], target: int) -> Reading:
    ids, firsts = pieces.encode([sentence.words for sentence in sentences])
    sizes, lengths = (ids >= 0).sum(1), np.array([len(sentence.words) for sentence in sentences])
    places, starts, start = [], np.zeros(len(sentences), np.int64), 0
    for rows in batches_by_length(sizes, BATCH_PIECES):
        size, length = int(sizes[rows].max()), int(lengths[rows].max())
        inputs = ids[rows, :size], firsts[rows, : length + 2], np.full(len(rows), target)
        (seen,) = graphs("read", *inputs)
        starts[rows] = start + seen.shape[1] * np.arange(len(rows))
        places.append(seen.reshape(-1, seen.shape[2]))
        start += len(places[-1])
    return Reading(np.concatenate(places), starts, lengths, pad(list(map(_deletable, sentences))).astype(bool))


def _deletable(sentence: Sentence) -> list[bool]:
    fixed = PROTECTED | sentence.names
    return [not (word in fixed or is_symbol(word)) for word in sentence.words] + [False]
