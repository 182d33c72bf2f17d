"""Word vectors, and a cheap softmax over them."""

import math
import time
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retone.nn.device import send
from retone.nn.vocabulary import BOUNDARY

SAMPLED_WORDS = 384


def word2vec(
    sentences: Sequence[Sequence[int]], counts: np.ndarray, passes: int, seconds: float, **options: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Each id's vector as a word and as a context, trained for at most about `seconds`. The options are gensim's."""
    rng = np.random.default_rng(options["seed"])
    deadline = time.monotonic() + seconds

    class Stream:
        def __iter__(self) -> Iterator[Sequence[int]]:
            for _ in range(passes):
                for at in rng.permutation(len(sentences)).tolist():
                    if time.monotonic() > deadline:
                        return
                    yield sentences[at]

    from gensim.models import Word2Vec  # Slow to import, and rewriting has no need of it.

    # One worker and a fixed hash, because the result must follow from the seed.
    model = Word2Vec(min_count=1, workers=1, hashfxn=zlib.crc32, **options)
    model.build_vocab_from_freq(dict(enumerate(counts.tolist())))
    model.train(Stream(), total_examples=passes * len(sentences), epochs=1)
    rows = [model.wv.key_to_index[word] for word in range(len(counts))]
    return model.wv.vectors[rows], model.syn1neg[rows]


def cbow_vectors(
    sentences: Sequence[Sequence[int]], size: int, width: int, seed: int, seconds: float, window: int = 5
) -> np.ndarray:
    """[size, width] CBOW vectors for sentences of word ids, trained for at most about `seconds`."""
    passes = int(np.clip(10e6 // sum(map(len, sentences)), 1, 20))  # Small corpora need more.
    counts = np.bincount([word for words in sentences for word in words], minlength=size) + 1
    counts[BOUNDARY] = len(sentences)
    ended = [[*words, BOUNDARY] for words in sentences]
    return word2vec(ended, counts, passes, seconds, vector_size=width, window=window, seed=seed)[0]


def sampled_cross_entropy(states: Tensor, targets: Tensor, vectors: Tensor, bias: Tensor) -> Tensor:
    """The summed loss of a softmax over `vectors`, taken over the batch's own words and a sample of the rest.

    The sampled words stand in for all the absent ones, so the normalizer's estimate is unbiased. Keep `targets`
    on the CPU: choosing the words would make a GPU wait.
    """
    present, positions = targets.cpu().unique(return_inverse=True)
    absent = len(vectors) - len(present)
    sampled = torch.rand(len(vectors)).index_fill(0, present, -1).topk(min(SAMPLED_WORDS, absent)).indices
    words, positions = send(torch.cat([present, sampled]), states.device), send(positions, states.device)
    weight = math.log(absent / len(sampled)) if absent else 0.0
    correction = functional.pad(bias.new_full((len(sampled),), weight), (len(present), 0))
    logits = functional.linear(states, vectors.index_select(0, words), bias.index_select(0, words) + correction)
    return functional.cross_entropy(logits, positions, reduction="sum")
