"""Rewriting speed through each interface. No text is timed twice in one process, so a cache cannot win."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import load

import retone

HTTP_BATCH, CLIENTS = 1_000, 32


def direction(model: str) -> dict[str, str]:
    """With a source style, every sentence is rewritten."""
    source, target = ("toxic", "neutral") if model == "detox-en" else ("negative", "positive")
    return {"to": target, "source_style": source}


def command(model: str) -> list[str]:
    target, source = direction(model).values()
    return [sys.executable, "-m", "retone", "rewrite", "--model", model, "--to", target, "--from", source]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(work: Callable[[list[str]], object], texts: Sequence[str]) -> float:
    return statistics.median(seconds(lambda: work([text])) for text in texts)  # noqa: B023


def process(arguments: Sequence[str | Path]) -> tuple[float, float]:
    """A command's seconds and peak megabytes. A small launcher starts it, as a child inherits its parent's peak."""
    launcher = (
        "import resource, subprocess, sys, time; started = time.perf_counter()\n"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)\n"
        "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    taken, peak = map(
        float, subprocess.check_output([sys.executable, "-c", launcher, *map(os.fspath, arguments)]).split()
    )
    return taken, peak / (2**20 if sys.platform == "darwin" else 2**10)


def command_line(model: str, texts: Sequence[str], *options: str) -> tuple[float, float]:
    """Texts a second from file to file, start-up included, and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.txt")
        source.write_text("".join(text + "\n" for text in texts), encoding="utf-8")
        taken, peak = process([*command(model), "--input", source, "--output", f"{folder}/out.txt", *options])
    return len(texts) / taken, peak


def warm(model: str, text: str, **options: object) -> Callable[[Sequence[str]], object]:
    opened = retone.load(model, device="cpu")
    opened.rewrite(text, **direction(model))
    return lambda texts: opened.rewrite(texts, **direction(model), **options)


def python(model: str, texts: Sequence[str], **options: object) -> float:
    rewrite = warm(model, texts[0][::-1], **options)
    return len(texts) / seconds(lambda: rewrite(texts))


def http(model: str, texts: Sequence[str], batch: int = HTTP_BATCH, clients: int = 2) -> float:
    with load.serving(model) as url:
        load.measure(url, [texts[0][::-1]], **direction(model))
        found = load.measure(url, texts, batch=batch, clients=clients, **direction(model))
    if found.errors or found.mixed_up:
        raise RuntimeError(f"The service went wrong under load: {found}")
    return found.texts_per_second
