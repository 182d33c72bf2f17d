"""From a raw labelled table to train, dev and test, in the steps of Wang, Lin and Yang (2021)."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from retone.console import note
from retone.corpus.building import cleaning
from retone.corpus.building.layout import Files, Ledger
from retone.corpus.building.rows import Example, read_examples
from retone.corpus.labels import StyleLabels
from retone.corpus.read import MAX_HELD_OUT, MIN_EXAMPLES
from retone.corpus.tables import Table
from retone.errors import RetoneError


@dataclass(frozen=True)
class Steps:
    """See `retone corpus prepare --help`."""

    text: str | None = None
    label: str | None = None
    styles: StyleLabels | None = None
    strip: bool = True
    vote: bool = False
    sentences: bool = False
    min_words: int = 1
    max_words: int | None = None
    clarity: str | None = None
    top: int | None = None
    dev: int | None = None
    test: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if (self.top is None) != (self.clarity is None):
            raise RetoneError("--top N and --clarity COLUMN go together: they keep each style's N clearest texts.")
        if self.max_words is not None and self.max_words < self.min_words:
            raise RetoneError(f"--max-words {self.max_words} is below --min-words {self.min_words}.")


def prepare(table: Table, steps: Steps) -> tuple[Files, Ledger]:
    ledger = Ledger()

    def step(name: str, left: Iterable[Example]) -> list[Example]:
        ledger.record(name, kept := list(left))
        return kept

    ledger.record("rows", sum(any(map(str.strip, row)) for row in table.rows))
    styles, examples = read_examples(table, steps.text, steps.label, steps.styles, steps.clarity)
    examples = step("no text or no label", examples)
    cleaned = [_cleaned(example, steps.strip) for example in examples]
    examples = step("no words" + ", without handles and URLs" * steps.strip, (e for e in cleaned if e.length))

    examples = step("no majority" if steps.vote else "conflicting labels", _agreed(examples, steps.vote))
    examples = step("merged by vote" if steps.vote else "duplicates", _merged(examples))
    examples = step("labels of no style", (example for example in examples if example.style is not None))
    if steps.sentences:
        parts = (_worded(e, sentence) for e in examples for sentence in cleaning.split_sentences(e.text))
        examples = step("split into sentences", (part for part in parts if part.length))
        examples = step("sentences in two styles", _agreed(examples, vote=False))
        examples = step("duplicate sentences", _merged(examples))
    if steps.min_words > 1:
        examples = step(f"under {steps.min_words} words", (e for e in examples if e.length >= steps.min_words))
    if steps.max_words:
        examples = step(f"over {steps.max_words} words", (e for e in examples if e.length <= steps.max_words))

    rng = random.Random(steps.seed)
    if steps.top:
        rng.shuffle(examples)  # So that ties do not go to the top of the file.
        examples.sort(key=lambda example: math.inf if example.clarity is None else -example.clarity)
        clearest = (e for group in _groups(examples, lambda e: e.style) for e in group[: steps.top])
        examples = step(f"not among a style's {steps.top:,} clearest", clearest)

    files = {
        f"{split}/{style}": [cleaning.one_line(example.text) for example in part]
        for style in styles
        for split, part in _split([e for e in examples if e.style == style], steps, rng).items()
    }
    for style in styles:
        if (count := len(files[f"train/{style}"])) < MIN_EXAMPLES:
            note(str(ledger))
            raise RetoneError(
                f"Only {count} texts are left to train {style!r} on, and a style needs at least {MIN_EXAMPLES}. "
                "Filter or hold out less, or leave the style out with --style."
            )
    return {name: files[name] for name in sorted(files) if files[name]}, ledger


def _cleaned(example: Example, strip: bool) -> Example:
    text = cleaning.visible(example.text)
    return _worded(example, cleaning.without_addresses(text) if strip else text)


def _worded(example: Example, text: str) -> Example:
    return replace(example, text=text, **cleaning.wording(text)._asdict())


def _groups(examples: list[Example], key: Callable[[Example], Hashable]) -> list[list[Example]]:
    groups: dict[Any, list[Example]] = defaultdict(list)
    for example in examples:
        groups[key(example)].append(example)
    return list(groups.values())


def _agreed(examples: list[Example], vote: bool) -> Iterable[Example]:
    """The rows of each text whose labels agree or, with `vote`, have a majority. All then carry that label."""
    for rows in _groups(examples, lambda example: example.key):
        [(style, count)] = Counter(row.style for row in rows).most_common(1)
        if count == len(rows):
            yield from rows
        elif vote and count > len(rows) / 2:
            yield from (replace(row, style=style) for row in rows)


def _merged(examples: list[Example]) -> Iterable[Example]:
    """Each text once, with its mean clarity."""
    for rows in _groups(examples, lambda example: example.key):
        scores = [row.clarity for row in rows if row.clarity is not None]
        yield replace(rows[0], clarity=fmean(scores)) if scores else rows[0]


def _split(examples: list[Example], steps: Steps, rng: random.Random) -> dict[str, list[Example]]:
    """Split one style. The sentences of a text stay together."""
    texts = _groups(examples, lambda example: example.row)
    rng.shuffle(texts)
    usual = min(MAX_HELD_OUT, max(1, len(examples) // 20))
    splits: dict[str, list[Example]] = {"test": [], "dev": []}
    for part, size in zip(splits.values(), (steps.test, steps.dev), strict=True):
        while texts and len(part) < (usual if size is None else size):
            part += texts.pop()
    return splits | {"train": [example for text in texts for example in text]}
