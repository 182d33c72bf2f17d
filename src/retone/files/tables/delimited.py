"""CSV and TSV that Excel opens rightly: with a byte order mark, and with no text that it takes for a formula."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from retone.corpus.sources.delimited import Delimited, Dialect
from retone.files.document import encoded
from retone.files.tables.grid import Added, Grid, as_text, is_empty

# A signed number is none. Excel in Chinese or Japanese takes the full-width signs too.
_FORMULA = re.compile(r'[\s"\0]*(?:[=@＝＠＋－]|[-+](?!\d*[.,]?\d*(?:(?<=\d)[eE][-+]?\d+)?\Z))')
_NEEDS_QUOTES = re.compile(r'[,;|\t"\r\n]')
_NEEDS_QUOTES_IN_TSV = re.compile(r'^"|[\t\r\n]')


def extend(source: Delimited, added: Added, out: BinaryIO) -> None:
    """Copy each row as it was typed, quotes and all, and put the new cells after it."""
    dialect, width, records = source.dialect, len(source.names), _records(source)

    def line(typed: str, row: list[str], cells: list[str]) -> bytes:
        body = typed.rstrip("\r\n")
        end = typed[len(body) :]
        if len(row) > width:  # Delimiters left over at the end.
            body = _joined(row[:width], dialect)
        padding = dialect.delimiter * max(width - len(row), 0)
        return encoded(f"{body}{padding}{dialect.delimiter}{_joined(list(map(_inert, cells)), dialect)}{end}")

    out.write(codecs.BOM_UTF8 * added.for_excel)
    out.writelines(encoded(typed) for typed, _ in islice(records, len(source.above)))
    out.write(line(*next(records), added.names))
    for (typed, row), cells in zip(records, added.rows, strict=True):
        out.write(line(typed, row, [""] * len(cells) if is_empty(row) else cells) if row else encoded(typed))


def write(grid: Grid, out: BinaryIO) -> None:
    dialect = Dialect("\t" if grid.suffix == ".tsv" else ",")
    out.write(codecs.BOM_UTF8 * grid.for_excel)
    for row in grid.with_header():
        out.write(encoded(_joined([_inert(as_text(cell)) for cell in row], dialect) + "\n"))


def _records(source: Delimited) -> Iterator[tuple[str, list[str]]]:
    """Each row's text in the file, and its cells."""
    typed: list[str] = []

    def lines() -> Iterator[str]:
        for line in source.lines():
            typed.append(line)
            yield line

    for row in source.dialect.rows(lines(), source.path):
        yield "".join(typed), row
        typed.clear()


def _inert(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def _joined(cells: list[str], dialect: Dialect) -> str:
    # Unlike the csv module, leave quotes inside a TSV's cell alone: scripts split its lines at tabs.
    needs_quotes = (_NEEDS_QUOTES_IN_TSV if dialect.delimiter == "\t" else _NEEDS_QUOTES).search
    if dialect.quoted:
        cells = ['"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in cells]
    return dialect.delimiter.join(cells)
