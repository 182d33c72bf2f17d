"""A corpus as whole words, and vectors of how each is used."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retone.nn.vocabulary import BOUNDARY, Vocabulary
from retone.nn.words import cbow_vectors
from retone.text import chinese
from retone.text.tokens import Words

MAX_SENTENCES = 250_000  # For each style.
MAX_WORDS = 2**20
NEIGHBOURS = 200  # The commonest words, whose company tells a word's place in a sentence.
ENOUGH_WORDS = 1_000_000  # With this much text, the vectors count as much as the pretrained encoder's.


@dataclass
class Usage:
    vocabulary: Vocabulary  # Chinese characters are grouped into words here.
    streams: list[np.ndarray]  # Each style's word ids, with a boundary around each sentence.
    vectors: Tensor  # [words, width]
    trust: float  # The weight of these vectors against a pretrained encoder's.

    @classmethod
    def learn(cls, styles: Sequence[Sequence[Words]], seed: int, seconds: float) -> Usage:
        grouped = [list(map(chinese.group, style[:: len(style) // MAX_SENTENCES + 1])) for style in styles]
        vocabulary = Vocabulary.learn((words for style in grouped for words in style), MAX_WORDS, min_count=2)
        encoded = [list(map(vocabulary.encode, style)) for style in grouped]
        streams = [np.array([BOUNDARY, *(at for ids in style for at in (*ids, BOUNDARY))]) for style in encoded]
        sentences = [ids for style in encoded for ids in style]
        vectors = torch.from_numpy(cbow_vectors(sentences, len(vocabulary), 100, seed, seconds, window=2))
        trust = min(1, sum(map(len, streams)) / ENOUGH_WORDS) / 2
        return cls(vocabulary, streams, functional.normalize(vectors), trust)

    def counts(self) -> np.ndarray:
        """[words, styles]"""
        return np.stack([np.bincount(stream, minlength=len(self.vocabulary)) for stream in self.streams], 1)

    def uses_after(self, leading: np.ndarray) -> np.ndarray:
        """[words]: how often each comes right after one of those for which `leading` is true."""
        stream = np.concatenate(self.streams)
        return np.bincount(stream[1:], leading[stream[:-1]], len(self.vocabulary))

    def neighbours(self) -> np.ndarray:
        """[words, 2 * NEIGHBOURS]: the roots of the shares of each word's uses that follow each common word, and that
        precede it. The product of two rows is 2 for words that stand in the same places."""
        stream, size = np.concatenate(self.streams), len(self.vocabulary)

        def beside(words: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
            common = neighbours < NEIGHBOURS
            cells = np.bincount(words[common] * NEIGHBOURS + neighbours[common], minlength=size * NEIGHBOURS)
            seen = cells.reshape(size, NEIGHBOURS).astype(np.float32)
            return np.sqrt(seen / (seen.sum(1, keepdims=True) + 5))

        return np.hstack([beside(stream[1:], stream[:-1]), beside(stream[:-1], stream[1:])])


def leanings_of(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """[words, styles]: the log of each word's rate in each style, less its mean over the styles."""
    rates = np.log(counts * sizes.mean() / sizes + 2)
    return rates - rates.mean(1, keepdims=True)
