"""Sharing work out among the cores. Threads will do, since onnxruntime and numpy let go of the interpreter."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np

from retone.methods.base import Sentence

LEAST_WORDS, BATCH_WORDS = 80, 8_000  # Fewer are not worth a thread, and more only take memory.
MOST = 4  # Further threads would only wait for the interpreter. --workers goes beyond that.
_ASKED = os.environ.get("OMP_NUM_THREADS", "")  # Dask sets it for its workers.
CORES = max(1, min(MOST, os.process_cpu_count() or 1, int(_ASKED) if _ASKED.isdecimal() else MOST))


def side_by_side[Job, Result](work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    if min(CORES, len(jobs)) < 2:
        return list(map(work, jobs))
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, jobs))


def in_batches[Result](
    work: Callable[[list[Sentence]], Iterable[Result]], sentences: Sequence[Sentence]
) -> list[Result]:
    """A result for each sentence, worked out in batches of like length on all cores."""
    lengths = [len(sentence.words) + 2 for sentence in sentences]
    rounds = -(-sum(lengths) // (CORES * BATCH_WORDS))
    shares = min(CORES * rounds, max(1, sum(lengths) // LEAST_WORDS))
    order = np.argsort(lengths, kind="stable")[::-1]  # The slowest first, so that the cores finish together.
    cuts = np.searchsorted(np.cumsum(np.take(lengths, order)), np.arange(1, shares) * sum(lengths) / shares)
    batches = [[sentences[at] for at in part.tolist()] for part in np.split(order, cuts) if len(part)]
    results = list(chain.from_iterable(side_by_side(work, batches)))
    return [results[at] for at in order.argsort()]
