"""Time retone beside each baseline, in one run, and print the ratios. It needs the `benchmarks` extra.

    python benchmarks/speed.py --english sentences.txt --english-documents reviews.txt --chinese posts.txt

Each file has one text a line, which is negative or, for --toxic, toxic. Whatever is left out is not timed.
"""

import argparse
import random
import subprocess
import sys
from functools import cache
from pathlib import Path

import rewriting
from baseline import COLD_START, Baseline
from evaluation import evaluation_overhead
from rewriting import command_line, http, median_seconds, process, python, seconds
from training import METHODS, compare_training, graph_cost

from retone.corpus.files import read_lines
from retone.text.tokens import tokenize

BASELINE_TEXTS, LONE_TEXTS, HTTP_TEXTS, DOCUMENTS = 2_000, 100, 20_000, 1_000


def distinct(path: Path, most: int) -> list[str]:
    texts = sorted({line.strip() for line in read_lines(path)} - {""})
    return random.Random(0).sample(texts, min(most, len(texts)))


def show(what: str, figure: str, ratio: float | None = None, of: str = "the baseline") -> None:
    print(f"| {what} | {figure} | {'' if ratio is None else f'{ratio:.2f} x {of}'} |", flush=True)


def tokens_each(texts: list[str]) -> float:
    return sum(len(tokenize(text).words) for text in texts) / len(texts)


def baseline_rate(baseline: Baseline, texts: list[str]) -> float:
    sample = texts[:BASELINE_TEXTS]
    rate = len(sample) / seconds(lambda: baseline.rewrite(sample))
    show(f"Baseline, {len(sample):,} sentences", f"{rate:,.0f} a second")
    return rate


def english(baseline: Baseline, texts: list[str], others: list[str]) -> float:
    """Returns the command line's tokens a second."""
    base_lone = median_seconds(baseline.rewrite, texts[:LONE_TEXTS])
    base, sample = baseline_rate(baseline, texts), texts[:BASELINE_TEXTS]
    for count in sorted({min(1_000, len(texts)), len(texts)}):
        rate, peak = command_line("sentiment-en", texts[:count])
        show(f"Command line, {count:,} sentences", f"{rate:,.0f} a second, {peak:.0f} MB", rate / base)
    for name, count, timed in (("Python", 1_000, python), ("Python", HTTP_TEXTS, python), ("HTTP", HTTP_TEXTS, http)):
        other = timed("sentiment-en", texts[-count:])
        show(f"{name}, {len(texts[-count:]):,} sentences", f"{other:,.0f} a second", other / rate, "the command line")
    crowd = http("sentiment-en", texts[: HTTP_TEXTS // 4], batch=1, clients=rewriting.CLIENTS)
    show(f"HTTP, {rewriting.CLIENTS} clients, one sentence each", f"{crowd:,.0f} a second", crowd / base)
    lone = median_seconds(rewriting.warm("sentiment-en", "Warm up."), texts[:LONE_TEXTS])
    show("One sentence, warm", f"{1000 * lone:.1f} ms; baseline {1000 * base_lone:.1f}", base_lone / lone)
    start, peak = min(process([*rewriting.command("sentiment-en"), text]) for text in texts[:3])
    base_start, _ = min(process([*COLD_START, text]) for text in texts[:2])
    figure = f"{start:.2f} s, {peak:.0f} MB; transformers {base_start:.1f} s"
    show("Start to first answer", figure, base_start / start, "transformers")
    for model in others:
        other = python(model, sample, beam=1)
        show(f"{Path(model).name}, greedy, Python", f"{other:,.0f} a second", other / base)
    return rate * tokens_each(sample)


def toxic(baseline: Baseline, texts: list[str]) -> None:
    """These sentences are longer than reviews', so the baseline is timed on them too."""
    base = baseline_rate(baseline, texts)
    for name, rate in (
        ("command line", command_line("detox-en", texts)[0]),
        ("Python", python("detox-en", texts)),
        ("HTTP", http("detox-en", texts)),
    ):
        show(f"detox-en, {name}, {len(texts):,} sentences", f"{rate:,.0f} a second", rate / base)


def by_tokens(name: str, model: str, texts: list[str], english_rate: float | None) -> None:
    for count in sorted({min(1_000, len(texts)), len(texts)}):
        rate, peak = command_line(model, texts[:count])
        tokens = rate * tokens_each(texts[: min(count, 2_000)])
        figure = f"{rate:,.0f} a second, {tokens:,.0f} tokens, {peak:.0f} MB"
        show(f"Command line, {count:,} {name}", figure, english_rate and tokens / english_rate, "English tokens")


def corpus_work(corpus: Path, outputs: Path | None) -> None:
    for method in METHODS:
        found = compare_training(corpus, method)
        figure = f"{found['retone']:,.0f} sentences a second; bf16 gives {found['bf16_factor']:.2f} x"
        show(f"Training {method}", figure, found["ratio"], "a plain loop")
    if outputs:
        found = evaluation_overhead(corpus, outputs)
        show("evaluate", f"{found['evaluate']:.1f} s of CPU", found["ratio"], "its forward passes")


def scaling(corpus: Path) -> None:
    for lines in (400_000, 4_000_000):
        stages = [sys.executable, Path(__file__).with_name("scaling.py"), corpus, str(lines)]
        for line in subprocess.check_output(stages, text=True).splitlines():
            show(*line.split(": "))
        found = graph_cost(lines)
        show(f"{lines:,} lines, DeepStyle's graph", f"{found['build_seconds']:.1f} s, {found['megabytes']:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("english", "english-documents", "chinese", "chinese-documents", "toxic"):
        parser.add_argument(f"--{name}", type=Path, metavar="FILE")
    parser.add_argument("--texts", type=int, default=100_000, help="the most to take from a file of short texts")
    parser.add_argument("--model", action="append", default=[], help="a further English sentiment model to time")
    parser.add_argument("--corpus", type=Path, help="time the papers' training on it")
    parser.add_argument("--outputs", type=Path, help="time evaluating these outputs for --corpus")
    parser.add_argument("--scaling", type=Path, metavar="CORPUS", help="stretch it to 400,000 and 4,000,000 lines")
    given = parser.parse_args()

    print("| What | Measured | Ratio |\n|---|---|---|")
    baseline = cache(Baseline)
    rate = english(baseline(), distinct(given.english, given.texts), given.model) if given.english else None
    for name, model, path, most in (
        ("English documents", "sentiment-en", given.english_documents, DOCUMENTS),
        ("Chinese texts", "sentiment-zh", given.chinese, given.texts),
        ("Chinese documents", "sentiment-zh", given.chinese_documents, DOCUMENTS),
    ):
        if path:
            by_tokens(name, model, distinct(path, most), rate)
    if given.toxic:
        toxic(baseline(), distinct(given.toxic, given.texts))
    if given.corpus:
        corpus_work(given.corpus, given.outputs)
    if given.scaling:
        scaling(given.scaling)


if __name__ == "__main__":
    main()
