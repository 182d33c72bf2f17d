"""One style's example sentences: the nearest to a query, and a language model made of them."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from retone.nn.vocabulary import BOUNDARY
from retone.text.ngrams import NgramCounts, Ngrams

MIXTURE = np.array([[0.1], [0.3], [0.6]])  # The weights of the 1-, 2- and 3-gram estimates.
QUERIES = 64  # At a time.


class Library:
    def __init__(self, sentences: np.ndarray, marked: np.ndarray, vocabulary: int) -> None:
        """Both are [sentences, length]. Sentences are padded with the boundary."""
        self.sentences, self.marked, self.vocabulary = sentences, marked, vocabulary
        counts = self._counts(sentences, marked)
        self.rarity = np.log((len(sentences) + 1) / ((counts > 0).sum(0) + 1)).astype(np.float32)
        weighted = counts * self.rarity
        self.index = (weighted / np.sqrt((weighted**2).sum(1) + 1e-9)[:, None]).T.tocsr()
        rows = [row[row != BOUNDARY].tolist() for row in sentences]
        self.ngrams = NgramCounts.count([_spelt(rows)], len(MIXTURE), sentences.size * len(MIXTURE))

    def _counts(self, sentences: np.ndarray, marked: np.ndarray) -> sparse.csr_array:
        rows, places = np.nonzero(~marked & (sentences != BOUNDARY))
        cells = np.ones(len(rows), np.float32), (rows, sentences[rows, places])
        return sparse.csr_array(cells, (len(sentences), self.vocabulary))

    def nearest(self, sentences: np.ndarray, marked: np.ndarray, count: int) -> np.ndarray:
        """[sentences, count]: the examples whose unmarked words are most alike, by the cosine of their TF-IDF."""
        queries, count = (self._counts(sentences, marked) * self.rarity).tocsr(), min(count, len(self.sentences))
        scores = ((queries[at : at + QUERIES] @ self.index).toarray() for at in range(0, len(sentences), QUERIES))
        return np.concatenate([np.argpartition(-part, count - 1)[:, :count].copy() for part in scores])

    def fluency(self, sentences: Sequence[list[int]]) -> np.ndarray:
        """The mean log-probability of each sentence's words."""
        ngrams = Ngrams.of(_spelt(sentences), len(MIXTURE))
        counts = self.ngrams.counts[self.ngrams.rows(ngrams.keys), 0].astype(np.float64)
        contexts = np.roll(counts, 1, (0, 1))
        contexts[0], contexts[1:, ngrams.starts] = self.ngrams.totals[0], len(self.sentences)
        chances = (MIXTURE * counts / contexts.clip(1)).sum(0) + 1e-7
        return ngrams.per_sentence(np.log(chances)) / np.diff(ngrams.starts, append=len(chances))


def _spelt(sentences: Sequence[list[int]]) -> list[list[str]]:
    return [list(map(str, ids)) for ids in sentences]
