"""Word vectors, and a cheap softmax over them."""

import math
import time
import zlib
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from gensim.models import Word2Vec
from torch import Tensor
from torch.nn import functional

from retone.nn.vocabulary import BOUNDARY

SAMPLED_WORDS = 384


def cbow_vectors(
    sentences: Sequence[Sequence[int]], size: int, width: int, seed: int, seconds: float, window: int = 5
) -> np.ndarray:
    """[size, width] CBOW vectors for sentences of word ids, trained for at most about `seconds`."""
    rng = np.random.default_rng(seed)
    deadline = time.monotonic() + seconds
    # Small corpora need more passes.
    passes = int(np.clip(10e6 // sum(map(len, sentences)), 1, 20))

    class Stream:
        def __iter__(self) -> Iterator[list[int]]:
            for _ in range(passes):
                for at in rng.permutation(len(sentences)):
                    if time.monotonic() > deadline:
                        return
                    yield [*sentences[at], BOUNDARY]

    counts = np.bincount([word for words in sentences for word in words], minlength=size) + 1
    counts[BOUNDARY] = len(sentences)
    # One worker and a fixed hash, because the result must follow from the seed.
    model = Word2Vec(vector_size=width, window=window, min_count=1, workers=1, seed=seed, hashfxn=zlib.crc32)
    model.build_vocab_from_freq(dict(enumerate(counts.tolist())))
    model.train(Stream(), total_examples=passes * len(sentences), epochs=1)
    return model.wv.vectors[[model.wv.key_to_index[word] for word in range(size)]]


def sampled_cross_entropy(states: Tensor, targets: Tensor, vectors: Tensor, bias: Tensor) -> Tensor:
    """The summed loss of a softmax over `vectors`, taken over the batch's own words and a sample of the rest.

    The sampled words stand in for all the absent ones, so the normalizer's estimate is unbiased.
    """
    present, positions = targets.unique(return_inverse=True)
    absent = len(vectors) - len(present)
    draw = torch.rand(len(vectors), device=vectors.device).index_fill(0, present, -1)
    sampled = draw.topk(min(SAMPLED_WORDS, absent)).indices
    words = torch.cat([present, sampled])
    weight = math.log(absent / len(sampled)) if absent else 0.0
    correction = functional.pad(bias.new_full((len(sampled),), weight), (len(present), 0))
    logits = functional.linear(states, functional.embedding(words, vectors), bias[words] + correction)
    return functional.cross_entropy(logits, positions, reduction="sum")
