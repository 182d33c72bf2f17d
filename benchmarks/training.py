"""Training speed of the papers' models beside a plain PyTorch loop over the same network, and how the graph scales.

python benchmarks/training.py CORPUS
"""

import argparse
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retone import methods
from retone.corpus.read import read_corpus
from retone.methods.deepstyle import graph
from retone.methods.seq2seq.task import Rebuilding
from retone.nn import device, loop
from retone.nn.batching import Encoded, pad
from retone.nn.vocabulary import BOUNDARY
from retone.run import Run
from retone.training import prepare

METHODS = ("whitening", "deepstyle")
WARM_UP_STEPS = 3
Clock = Callable[[], float]


def make_task(corpus: str | Path, method: str, where: str = "cpu") -> Rebuilding:
    """A method's training task at its default settings, with its embeddings pretrained for a few seconds."""
    settings = methods.parse_settings(method, {})
    task = methods.module(method, "training").Training(prepare(read_corpus(corpus), settings), settings, 0)
    with tempfile.TemporaryDirectory() as folder:
        task.pretrain(Run(Path(folder), minutes=0.5))
    task.network.to(where).train()
    return task


def retone_steps(task: Rebuilding) -> Iterator[int]:
    """Train as retone does, and yield the number of sentences in each step."""
    optimizer = loop.optimizer_for(task)
    for epoch in count():
        for batch in task.batches(np.random.default_rng(epoch)):
            loop.step(task, batch, optimizer, 1e-3)
            yield len(batch)


def plain_steps(task: Rebuilding) -> Iterator[int]:
    """The usual loop: fp32, shuffled and padded batches of as many sentences, a full softmax, stock Adam."""
    network, sentences, rng = task.network, task.train.to_lists(), np.random.default_rng(0)
    size = round(len(sentences) / len(task.batches(rng)))
    optimizer = torch.optim.Adam(network.parameters(), 1e-3)

    def full_softmax(outputs: Tensor, words: Tensor) -> Tensor:
        targets = functional.pad(words, (0, 1), value=BOUNDARY)
        targets[:, 1:].masked_fill_(words == BOUNDARY, -100)  # The padding.
        logits = functional.linear(outputs, network.vectors, network.word_bias)
        return functional.cross_entropy(logits.flatten(0, 1), targets.flatten().to(logits.device), reduction="sum")

    while True:
        batch = rng.choice(len(sentences), size, replace=False)
        words = torch.from_numpy(pad([sentences[at] for at in batch], BOUNDARY))
        with patch.object(network, "surprise", full_softmax):
            loss = task.summed_loss(words, torch.from_numpy(task.train.styles[batch])) / task.batch_words
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        yield size


def sentences_a_second(steps: Iterator[int], seconds: float, clock: Clock = time.perf_counter) -> float:
    def now() -> float:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        return clock()

    for _ in range(WARM_UP_STEPS):
        next(steps)
    sentences, started = 0, now()
    while clock() - started < seconds:
        sentences += next(steps)
    return sentences / (now() - started)


def compare_training(
    corpus: str | Path, method: str, seconds: float = 15, where: str = "cpu", clock: Clock = time.perf_counter
) -> dict[str, float]:
    """Sentences a second of each loop, retone's ratio to the plain one, and the factor of that which is bf16's."""
    task = make_task(corpus, method, where)
    rates = {"plain": sentences_a_second(plain_steps(task), seconds, clock)}
    with patch.object(device, "has_bf16", return_value=False):
        rates["retone_fp32"] = sentences_a_second(retone_steps(task), seconds, clock)
    rates["retone"] = sentences_a_second(retone_steps(task), seconds, clock)
    return rates | {"ratio": rates["retone"] / rates["plain"], "bf16_factor": rates["retone"] / rates["retone_fp32"]}


def graph_cost(lines: int, vocabulary: int = 22_000, clock: Clock = time.perf_counter) -> dict[str, float]:
    """Seconds to build and walk DeepStyle's graph for made-up lines of Zipfian words, and the peak memory in MB."""
    rng, settings = np.random.default_rng(0), methods.module("deepstyle", "settings").Settings()
    lengths = rng.integers(4, 16, lines)
    words = (vocabulary ** rng.random(lengths.sum(), np.float32)).astype(np.int64) - 1
    corpus = Encoded(words, lengths, rng.integers(2, size=lines))
    tracemalloc.start()
    started = clock()
    edges = graph.build(corpus, vocabulary, settings.alpha, rng)
    built = clock()
    graph.walk(edges, settings.walks, settings.walk_length, rng)
    walked, (_, peak) = clock(), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {"build_seconds": built - started, "walk_seconds": walked - built, "megabytes": peak / 1e6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--seconds", type=float, default=15, help="for each loop")
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()

    def show(title: str, figures: dict[str, float]) -> None:
        print(title, *(f"{name}={value:,.2f}" for name, value in figures.items()), flush=True)

    for method in METHODS:
        show(method, compare_training(arguments.corpus, method, arguments.seconds, arguments.device))
    for lines in (400_000, 4_000_000):
        show(f"graph of {lines:,} lines", graph_cost(lines))


if __name__ == "__main__":
    main()
