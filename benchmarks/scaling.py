"""Whether the stages before the neural ones grow in step with the corpus.

    python benchmarks/scaling.py CORPUS LINES

The corpus is stretched to so many lines by joining the start of one line to the end of another.
"""

import random
import resource
import sys
import tempfile
import time
from pathlib import Path

import retone.training
from retone.corpus.read import read_corpus
from retone.methods.edit.settings import Settings
from retone.methods.edit.teaching.guidance import Guidance
from retone.methods.edit.teaching.preparation import Study
from retone.run import Run


def stretch(corpus: Path, lines: int, folder: Path) -> None:
    rng, styles = random.Random(0), read_corpus(corpus).train
    for style, texts in styles.items():
        with (folder / f"{style}.txt").open("w", encoding="utf-8") as file:
            for _ in range(lines // len(styles)):
                first, second = (rng.choice(texts).split() for _ in range(2))
                print(*first[: len(first) // 2], *second[len(second) // 2 :], file=file)


def main(corpus: Path, lines: int) -> None:
    def stage(name: str) -> None:
        nonlocal since
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(f"{lines:,} lines, {name}: {time.perf_counter() - since:.1f} s, {peak:,.0f} MB at the peak", flush=True)
        since = time.perf_counter()

    with tempfile.TemporaryDirectory() as temporary:
        folder, settings = Path(temporary), Settings()
        stretch(corpus, lines, folder)
        since = time.perf_counter()
        texts = read_corpus(folder)
        stage("reading")
        data = retone.training.prepare(texts, settings)
        stage("tokenizing and counting")
        # Mining reads a fixed amount however large the corpus, so a short budget shows what grows.
        Study(data, settings, Guidance([]), Run(folder, minutes=2), folder).teacher()
        stage("critic, language model and swaps")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
