"""A corpus: example texts for each style, split into train and dev."""

import os
import random
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retone.console import note
from retone.corpus.files import read_style_folder
from retone.corpus.labels import StyleLabels, members, read_labelled
from retone.corpus.tables import Table, cell_text, find_column
from retone.errors import RetoneError, unknown

MIN_EXAMPLES = 20
MAX_HELD_OUT = 500
Texts = dict[str, list[str]]


@dataclass
class Corpus:
    train: Texts
    dev: Texts
    paired: bool = False

    @property
    def styles(self) -> list[str]:
        return list(self.train)

    def checksum(self) -> int:
        return zlib.crc32(repr(self).encode())


def read_corpus(
    source: Any,
    *,
    paired: bool = False,
    text: str | None = None,
    label: str | None = None,
    styles: StyleLabels | None = None,
    sheet: str | None = None,
) -> Corpus:
    """Read a folder, a table, a dataframe or a mapping of style to texts. Hold out a dev set if it has none."""
    dev: Texts = {}
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if not path.exists():
            raise RetoneError(f"There is no corpus at {path}.")
        if path.is_dir() and sheet is None:
            source, dev = _read_folder(path)
        else:
            source = Table.read(path, text, sheet)
    elif hasattr(source, "columns") or hasattr(source, "column_names"):
        source = Table.from_frame(source)

    if isinstance(source, Table) and paired:
        train = _style_columns(source, styles)
    elif isinstance(source, Table):
        train = read_labelled(source, text, label, styles).texts_by_style()
    elif isinstance(source, Mapping):
        train = {str(style): _listed(style, texts) for style, texts in source.items()}
        if styles:
            train, dev = (_regroup(train, styles), _regroup({name: dev.get(name, []) for name in train}, styles))
    else:
        raise RetoneError("A corpus is a path, a dataframe, or a dict of each style's texts.")

    train = _without_blanks(train, paired)
    _check(train)
    if strays := [style for style in dev if style not in train]:
        raise unknown("style in the dev folder:", strays[0], train)
    dev = _without_blanks({style: dev.get(style, []) for style in train}, paired)
    return Corpus(train, dev, paired) if all(dev.values()) else _hold_out(train, dev, paired)


def read_pairs(source: Any, styles: list[str]) -> Corpus:
    """Pairs to go with a corpus: a column or a file for each of its styles."""
    try:
        return read_corpus(source, paired=True, styles={style: [style] for style in styles})
    except RetoneError as error:
        raise RetoneError(f"In --pairs: {error}") from error


def _read_folder(folder: Path) -> tuple[Texts, Texts]:
    train = read_style_folder(folder / "train" if (folder / "train").is_dir() else folder)
    if not train:
        raise RetoneError(f"{folder} has no <style>.txt files, directly or under train/.")
    return train, read_style_folder(folder / "dev") if (folder / "dev").is_dir() else {}


def _listed(style: object, texts: Any) -> list[str]:
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise RetoneError(f"The examples of {style!r} must be a list of texts, not one {type(texts).__name__}.")
    return list(map(cell_text, texts))


def _regroup(texts: Texts, styles: StyleLabels) -> Texts:
    groups = {style: list(map(str, members(labels))) for style, labels in styles.items()}
    if strays := [name for names in groups.values() for name in names if name not in texts]:
        raise unknown("style", strays[0], texts)
    return {style: [text for name in names for text in texts[name]] for style, names in groups.items()}


def _style_columns(table: Table, styles: StyleLabels | None) -> Texts:
    if styles:
        return {style: table.column(find_column(str(members(name)[0]), table.names)) for style, name in styles.items()}
    columns = {name: table.column(at) for at, name in enumerate(table.names)}
    wordy = {name: cells for name, cells in columns.items() if any(map(str.isalpha, "".join(cells[:100])))}
    if len(wordy) > 2 and any(
        len(set(cells)) < len(cells) / 4 or " " not in "".join(cells) for cells in wordy.values()
    ):
        raise RetoneError(
            f"Cannot tell which columns are styles: {', '.join(table.names)}. Name each with --style NAME=COLUMN."
        )
    return wordy


def _without_blanks(texts: Texts, paired: bool) -> Texts:
    if not paired:
        return {style: [line.strip() for line in lines if line.strip()] for style, lines in texts.items()}
    lengths = {
        style: max((at for at, line in enumerate(lines, 1) if line.strip()), default=0)
        for style, lines in texts.items()
    }
    if len({len(lines) for lines in texts.values()}) > 1 and len(set(lengths.values())) > 1:
        sizes = ", ".join(f"{style} has {length:,}" for style, length in lengths.items())
        raise RetoneError(f"To make pairs, every style needs the same number of lines, but {sizes}.")
    rows = [[cell.strip() for cell in row] for row in zip(*texts.values(), strict=False)]
    if partial := sum(any(row) and not all(row) for row in rows):
        note(f"Skipped {partial:,} pair{'s' * (partial > 1)} with an empty side.")
    return {style: [row[at] for row in rows if all(row)] for at, style in enumerate(texts)}


def _check(train: Texts) -> None:
    if len(train) < 2:
        found = f"only one style, {next(iter(train))!r}" if train else "no styles"
        raise RetoneError(f"The corpus has {found}. Rewriting needs examples of at least two.")
    for style, texts in train.items():
        check_enough(style, texts)


def check_enough(style: str, texts: list[str]) -> None:
    if len(texts) < MIN_EXAMPLES:
        raise RetoneError(
            f"Too few examples: {style!r} has {len(texts)}, and a style needs at least {MIN_EXAMPLES} "
            "(a few thousand do far better). Add examples, or leave the style out with --style."
        )


def _hold_out(train: Texts, dev: Texts, paired: bool) -> Corpus:
    """Move a twentieth of each style that has no dev texts into the dev set. Pairs move together."""
    for style, texts in train.items():
        if not dev[style]:
            size = min(MAX_HELD_OUT, max(2, len(texts) // 20))
            held = set(random.Random(0).sample(range(len(texts)), size))
            dev[style] = [text for at, text in enumerate(texts) if at in held]
            train[style] = [text for at, text in enumerate(texts) if at not in held]
    return Corpus(train, dev, paired)
