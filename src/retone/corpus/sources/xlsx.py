"""The sheets of an Excel workbook. A formula counts as the value that was saved with it."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from retone.corpus.sources.base import SAMPLE_ROWS, Row, Source, header_index
from retone.errors import RetoneError


def read_sheets(path: Path) -> list[Sheet]:
    packed = io.BytesIO(path.read_bytes())
    with _reading(path):
        book = openpyxl.load_workbook(packed, read_only=True, data_only=True, keep_links=False)
    return [Sheet(path, sheet) for sheet in book.worksheets]


class Sheet(Source):
    def __init__(self, path: Path, sheet: Any) -> None:
        self.path, self.sheet, self.title = path, sheet, sheet.title
        self.visible = sheet.sheet_state == "visible"
        self.part: str = sheet._worksheet_path  # Its XML file in the workbook's archive.
        sheet.reset_dimensions()  # Many programs state them wrongly.
        self.first = self._read(SAMPLE_ROWS)
        at = header_index(self.first)
        self.above, self.header_row = self.first[:at], at + 1
        self.names = ["" if name is None else str(name) for name in self.first[at]] if self.first else []

    def sample(self) -> list[Row]:
        return self.first[self.header_row :]

    def rows(self) -> Iterator[Row]:
        width = len(self.names)
        return (row if len(row) == width else (*row, *[None] * (width - len(row))) for row in self._body)

    def count(self) -> int:
        """Also gives an empty name to each column that has cells but no heading."""
        self.names += [""] * (max(map(len, self._body), default=0) - len(self.names))
        return len(self._body)

    @cached_property
    def _body(self) -> list[Row]:
        return self._read(None)[self.header_row :]

    def _read(self, limit: int | None) -> list[Row]:
        with _reading(self.path):
            return _trimmed([tuple(_trimmed(list(map(_value, row)))) for row in islice(self.sheet.rows, limit)])


def _trimmed(items: list[Any]) -> list[Any]:
    """Without the empty cells, or rows, at the end, which only carry a format."""
    while items and items[-1] in (None, ()):
        items.pop()
    return items


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return unescape(value)
    if type(value) is int and cell.number_format.startswith("00") and not cell.number_format.strip("0"):
        return f"{value:0{len(cell.number_format)}}"  # A code such as 007.
    if isinstance(value, datetime) and value.time() == time() and "h" not in cell.number_format.lower():
        return value.date()
    return value


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They tell of what openpyxl could not save again.
            yield
    except Exception as error:  # openpyxl has no error class of its own for a damaged file.
        raise RetoneError(
            f"{path} is not a readable .xlsx file ({error}). Save it from Excel as a workbook with no password."
        ) from error
