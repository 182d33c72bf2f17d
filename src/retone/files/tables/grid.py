"""The new columns, and a table's values on their way into another format."""

import base64
import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from retone.console import note
from retone.corpus.sources.base import Row, Source
from retone.corpus.tables import cell_text, check_distinct, fold
from retone.errors import RetoneError
from retone.files.document import encoded
from retone.rewriter import Rewrite


class Added(NamedTuple):
    names: list[str]
    rows: Iterator[list[str]]  # One for each row of the source, empty ones too.
    of: int  # The column that was rewritten.
    for_excel: bool  # False for a pipe, whose reader wants no byte order mark.


class Grid(NamedTuple):
    names: list[str]
    rows: Iterator[Row]
    suffix: str
    source: Source | None = None  # Of the first columns.
    for_excel: bool = True

    @classmethod
    def of(cls, source: Source, added: Added, suffix: str) -> Grid:
        pairs = zip(source.rows(), added.rows, strict=True)
        rows = ([*row, *([None] * len(cells) if is_empty(row) else cells)] for row, cells in pairs)
        return cls([*source.names, *added.names], rows, suffix, source, added.for_excel)

    def with_header(self) -> Iterator[Row]:
        yield from self.source.above if self.source else ()
        yield self.names
        yield from self.rows

    def keys(self) -> list[str]:
        """The names, for a format that needs them distinct and has no place above them."""
        keys = [name or f"column_{number}" for number, name in enumerate(self.names, 1)]
        check_distinct(keys)
        if self.source and not all(map(is_empty, self.source.above)):
            note(f"Left out what stands above the header: a {self.suffix} file has no place for it.")
        return keys


def is_empty(row: Row) -> bool:
    return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in row)


def added_names(column: str, alternatives: int, taken: Sequence[str]) -> list[str]:
    more = [f"{column}_rewritten_{rank}" for rank in range(2, alternatives + 1)]
    names = [f"{column}_rewritten", f"{column}_status", *more]
    for name in taken:
        if fold(name) in map(fold, names):
            raise RetoneError(f"The table already has a column {name!r}, which would be lost. Rename or remove it.")
    return names


def added_cells(found: list[Rewrite], alternatives: int) -> list[str]:
    cells = [found[0].text, found[0].status]
    if alternatives > 1:
        cells += [rewrite.text for rewrite in found[1:]] + [""] * (alternatives - len(found))
    return cells


def text_of(value: object, column: object) -> str:
    """A cell of the column to rewrite."""
    if isinstance(value, list | dict | bytes):
        raise RetoneError(f"The column {column!r} holds {value!r:.40}, which is not a text. Choose another --column.")
    return cell_text(value)


def as_text(value: Any) -> str:
    """Any value, for a format that has no type for it."""
    if isinstance(value, str):
        return value if value.isascii() else encoded(value).decode()
    if isinstance(value, bool | list | tuple | dict):
        return as_text(json.dumps(value, ensure_ascii=False, default=as_text))
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return "" if value is None else value.isoformat(" ") if isinstance(value, datetime) else str(value)
