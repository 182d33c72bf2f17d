"""How each public corpus's original files, in one folder, become train, dev and test."""

import random
import re
import zipfile
from collections.abc import Callable
from pathlib import Path

from retone.corpus.building.cleaning import one_line, visible, wording
from retone.corpus.building.layout import Files, Ledger
from retone.corpus.building.prepare import Steps, prepare
from retone.corpus.files import read_lines
from retone.corpus.tables import Table

PARADETOX_SPLITS = {"test": 1_000, "dev": 500}


def yelp(folder: Path) -> tuple[Files, Ledger]:
    """Li et al.'s splits, less what a later split also has. Test stays whole, so that it matches published outputs."""
    styles = ["negative", "positive"]
    files = {
        f"{split}/{style}": read_lines(folder / f"sentiment.{split}.{at}")
        for split in ("train", "dev", "test")
        for at, style in enumerate(styles)
    }
    ledger, held = Ledger(), set[str]()
    ledger.record("sentences", sum(map(len, files.values())))
    for later, split in (("test", "dev"), ("dev", "train")):
        held |= {wording(line).key for style in styles for line in files[f"{later}/{style}"]}
        for name in (f"{split}/{style}" for style in styles):
            files[name] = [line for line in files[name] if wording(line).key not in held]
        ledger.record(f"in {split}, but also held out", sum(map(len, files.values())))
    for at, style in enumerate(styles):
        for rater in range(4):
            files[f"references/{style}-to-{styles[1 - at]}.{rater}"] = read_lines(folder / f"reference{rater}.{at}")
    return files, ledger


def paradetox(folder: Path) -> tuple[Files, Ledger]:
    """Each row is a toxic text and up to three neutral rewrites. Train and dev pair it with the first."""
    table, ledger = Table.read(folder / "paradetox.tsv"), Ledger()
    rows = [[one_line(visible(cell)) for cell in row] for row in zip(*map(table.column, range(4)), strict=True)]
    ledger.record("rows", rows)
    random.Random(0).shuffle(rows)
    distinct, seen = [], set[str]()
    for row in rows:
        keys = {wording(text).key for text in row if text}
        if row[0] and row[1] and seen.isdisjoint(keys):
            distinct.append(row)
            seen |= keys
    ledger.record("no rewrite, or shares a text with another row", distinct)
    test, dev = PARADETOX_SPLITS["test"], sum(PARADETOX_SPLITS.values())
    files: Files = {}
    for split, part in {"train": distinct[dev:], "dev": distinct[test:dev]}.items():
        files |= {f"{split}/toxic": [row[0] for row in part], f"{split}/neutral": [row[1] for row in part]}
    files["test/toxic"], *rewrites = map(list, zip(*distinct[:test], strict=True))
    return files | {f"references/toxic-to-neutral.{at}": lines for at, lines in enumerate(rewrites)}, ledger


def zh_reviews(folder: Path) -> tuple[Files, Ledger]:
    with zipfile.ZipFile(folder / "online_shopping_10_cats.zip") as archive:
        table = Table.read(Path(archive.extract("online_shopping_10_cats.csv", folder)))
    return prepare(table, Steps("review", "label", {"negative": [0], "positive": [1]}))


def zh_nlpcc(folder: Path) -> tuple[Files, Ledger]:
    """The labels are 0 none, 1 liking, 2 sadness, 3 disgust, 4 anger and 5 happiness."""
    table = Table.read(folder / "ECM.csv")
    # The posts were cut into words with single spaces, which made each space of their own into three.
    added_space = re.compile(r"(?<![ A-Za-z\d]) (?! )|(?<! ) (?![ A-Za-z\d])")
    rows = [[added_space.sub("", text), label] for text, label in zip(table.column(0), table.column(1), strict=True)]
    return prepare(Table(table.names, rows), Steps("text", "labels", {"negative": [2, 3, 4], "positive": [1, 5]}))


READERS: dict[str, Callable[[Path], tuple[Files, Ledger]]] = {
    "yelp": yelp,
    "paradetox": paradetox,
    "zh-reviews": zh_reviews,
    "zh-nlpcc": zh_nlpcc,
}
