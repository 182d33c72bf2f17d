"""Adding columns to a worksheet's XML (SpreadsheetML, ECMA-376) while every other byte stays."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO
from xml.sax.saxutils import escape

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from retone.corpus.sources.xlsx import Sheet
from retone.errors import RetoneError
from retone.files.tables.grid import Added, is_empty
from retone.files.tables.ranges import widen_ranges

MAX_ROWS, MAX_COLUMNS, MAX_TEXT = 1_048_576, 16_384, 32_767
WIDTH = 50

_ROW = re.compile(r"<(\w+:|)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.S)
_CELL = re.compile(r"<(\w+:|)c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.S)
_PLACE, _STYLE, _SPANS = (re.compile(rf"""\s{name}=["']([^"']*)["']""") for name in ("r", "s", "spans"))
# What XML cannot hold is spelt _xHHHH_, and so is the underscore of a text that looks like that.
_UNSPEAKABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def fitting(text: str, row: int) -> str:
    if len(text) > MAX_TEXT:
        raise RetoneError(f"Row {row} has {len(text):,} characters in a cell; Excel holds {MAX_TEXT:,}. Write .csv.")
    return text


class SheetPatch:
    def __init__(self, sheet: Sheet, added: Added) -> None:
        self.sheet, self.styled_like = sheet, added.of
        self.columns = range(len(sheet.names), len(sheet.names) + len(added.names))
        rows = enumerate(zip(sheet.rows(), added.rows, strict=True), sheet.header_row + 1)
        filled = ((number, cells) for number, (row, cells) in rows if not is_empty(row))
        self.waiting = chain([(sheet.header_row, added.names)], filled)
        self.next = next(self.waiting, None)
        self.number = 0

    def apply(self, xml: IO[bytes]) -> Iterator[bytes]:
        for at, block in enumerate(_whole_rows(xml)):
            block = widen_ranges(block if at else self._head(block), self.sheet, len(self.columns))
            yield _ROW.sub(self._row, block).encode(errors="surrogateescape")
        if self.next:
            raise RetoneError(
                f"Cannot add to row {self.next[0]} of {self.sheet.path}. Save it from Excel, or write .csv."
            )

    def _head(self, xml: str) -> str:
        """Widen the stated range, and give the new columns room unless they have a width."""
        if stated := re.search(r"""<(?:\w+:)?dimension\s+ref=["']([A-Z\d:]+)""", xml):
            row, column = xl_cell_to_rowcol(stated[1].split(":")[-1])
            row = max(row + 1, self.sheet.header_row + self.sheet.count())
            last = f"{xl_col_to_name(max(column, self.columns[-1]))}{row}"
            xml = f"{xml[: stated.start(1)]}A1:{last}{xml[stated.end(1) :]}"
        first = self.columns[0] + 1
        if any(int(end) >= first for end in re.findall(r"""<(?:\w+:)?col\s[^>]*?\bmax=["'](\d+)""", xml)):
            return xml
        width = rf'<\1col min="{first}" max="{first}" width="{WIDTH}" customWidth="1"/>'
        xml, found = re.subn(r"</(\w+:|)cols>", rf"{width}\g<0>", xml, count=1)
        return xml if found else re.sub(r"<(\w+:|)sheetData\b", rf"<\1cols>{width}</\1cols>\g<0>", xml, count=1)

    def _row(self, row: re.Match[str]) -> str:
        prefix, attributes, cells = row[1], row[2], row[3] or ""
        self.number = int(place[1]) if (place := _PLACE.search(attributes)) else self.number + 1
        if not self.next or self.next[0] != self.number:
            return row[0]
        style, start, stop, column = "", 0, 0, -1
        for cell in _CELL.finditer(cells):
            column = xl_cell_to_rowcol(place[1])[1] if (place := _PLACE.search(cell[2])) else column + 1
            if column == self.styled_like and (found := _STYLE.search(cell[2])):
                style = found[0]
            if column < self.columns.start:
                start = stop = cell.end()
            elif column in self.columns:  # An empty cell that only carries a format gives way.
                if re.search(r"<(\w+:)?f\b", cell[0]):
                    raise RetoneError(f"Column {xl_col_to_name(column)} has formulas but no heading. Give it one.")
                stop = cell.end()
        new = "".join(self._cell(prefix, at, style, text) for at, text in zip(self.columns, self.next[1], strict=True))
        self.next = next(self.waiting, None)
        return f"<{prefix}row{_SPANS.sub('', attributes)}>{cells[:start]}{new}{cells[stop:]}</{prefix}row>"

    def _cell(self, x: str, column: int, style: str, text: str) -> str:
        """An inline string, which is never a formula. `x` is the namespace's prefix."""
        opening = f'<{x}c r="{xl_col_to_name(column)}{self.number}"{style}'
        if not text:
            return opening + "/>"
        spelt = _UNSPEAKABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", escape(fitting(text, self.number)))
        return f'{opening} t="inlineStr"><{x}is><{x}t xml:space="preserve">{spelt}</{x}t></{x}is></{x}c>'


def _whole_rows(xml: IO[bytes]) -> Iterator[str]:
    """The XML in blocks that end where a row does."""
    rest = ""
    with io.TextIOWrapper(xml, "utf-8", "surrogateescape", newline="") as text:
        while block := text.read(1 << 18):
            rest += block
            if whole := re.match(r".*</(?:\w+:)?row>", rest, re.S):
                yield whole[0]
                rest = rest[whole.end() :]
    yield rest
