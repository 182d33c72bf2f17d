"""A raw table's rows as examples, each with its style and clarity."""

import math
import re
from dataclasses import dataclass

from retone.corpus.labels import StyleLabels, read_labelled
from retone.corpus.tables import Table, find_column, fold
from retone.errors import RetoneError

_FILE_NAME = re.compile(r'(?!\.)[^\x00-\x1f<>:"/\\|?*]{1,60}')  # That every system accepts.


@dataclass(slots=True)
class Example:
    text: str
    style: str | None  # None for a label that no style takes. It still counts against the text's other labels.
    clarity: float | None
    row: int  # The sentences of one text share it.
    key: str = ""
    length: int = 0


def read_examples(
    table: Table, text: str | None, label: str | None, styles: StyleLabels | None, clarity: str | None
) -> tuple[list[str], list[Example]]:
    """The styles, and an example for each row that has a text and a label."""
    scores: list[float | None] = [None] * len(table.rows)
    if clarity is not None:
        at = find_column(clarity, table.names)
        scores = [_number(cell, clarity, row) for row, cell in enumerate(table.column(at), 1)]
        if not any(score is not None for score in scores):
            raise RetoneError(f"The column {clarity!r} is empty. Name another with --clarity.")
        if label is None:  # Clarity from 1 to 5 looks like a label too.
            table = Table(table.names, [[*row[:at], "", *row[at + 1 :]] for row in table.rows])
    found = read_labelled(table, text, label, styles)
    _check_names(found.styles)
    return found.styles, [
        Example(cell, found.style_of.get(name), score, row)
        for row, (cell, name, score) in enumerate(zip(found.texts, found.labels, scores, strict=True))
        if cell.strip() and name
    ]


def _number(cell: str, column: str, row: int) -> float | None:
    if fold(cell) in ("", "na", "n/a", "nan", "null"):
        return None
    try:
        value = float(re.sub(r",(?=\d\d?$)", ".", fold(cell)))  # A decimal comma, but not one of thousands.
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise RetoneError(f"Row {row} under the header has {cell!r:.40} in {column!r}. Put a number there, or nothing.")
    return value


def _check_names(styles: list[str]) -> None:
    if len(styles) < 2:
        raise RetoneError(f"A corpus needs at least two styles, and this has: {', '.join(styles) or 'none'}.")
    folded = [style.casefold() for style in styles]
    for style in styles:
        if not _FILE_NAME.fullmatch(style) or folded.count(style.casefold()) > 1:
            raise RetoneError(f"{style!r} cannot name a style's file. Name each style with --style NAME=LABEL.")
