"""Excel workbooks."""

import shutil
import tempfile
import zipfile
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from retone.corpus.sources.xlsx import Sheet
from retone.errors import RetoneError
from retone.files.tables.grid import Added, Grid, as_text
from retone.files.tables.ranges import table_parts, widen_table
from retone.files.tables.sheet import MAX_COLUMNS, MAX_ROWS, SheetPatch, fitting

FORMATS = {int: "0", date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}


def extend(source: Sheet, added: Added, out: BinaryIO) -> None:
    """Copy the archive, adding cells to one sheet. To load and save it would lose charts and formulas' values."""
    _check_size(0, len(source.names) + len(added.names))
    with zipfile.ZipFile(source.path) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        tables = table_parts(old, source)
        for part in old.infolist():
            copy = zipfile.ZipInfo(part.filename, part.date_time)
            copy.compress_type = zipfile.ZIP_DEFLATED
            with old.open(part) as read, new.open(copy, "w", force_zip64=part.file_size > 1 << 28) as written:
                if part.filename == source.part:
                    written.writelines(SheetPatch(source, added).apply(read))
                elif part.filename in tables:
                    written.write(widen_table(read.read().decode(), source, added.names).encode())
                else:
                    shutil.copyfileobj(read, written)


def write(grid: Grid, out: BinaryIO) -> None:
    _check_size(grid.source.count() + len(grid.source.above) + 1 if grid.source else 0, len(grid.names))
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "book.xlsx")
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        book.set_properties({"created": datetime(2000, 1, 1)})  # So that the same table gives the same bytes.
        sheet = book.add_worksheet()
        sheet.set_column(0, len(grid.names) - 1, 20)
        formats: dict[type, Any] = {kind: book.add_format({"num_format": code}) for kind, code in FORMATS.items()}
        for number, row in enumerate(grid.with_header()):
            _check_size(number + 1, len(row))
            for at, value in enumerate(row):
                if _has_type(value):
                    sheet.write(
                        number, at, value, formats.get(datetime if isinstance(value, datetime) else type(value))
                    )
                elif text := as_text(value):
                    _write_text(sheet, number, at, fitting(text, number + 1))
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error
        with file.open("rb") as written:
            shutil.copyfileobj(written, out)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


def _has_type(value: object) -> bool:
    """Whether Excel holds this exactly. It has 15 digits, no time zones, and no dates before 1900."""
    if isinstance(value, int):
        return abs(value) < 10**15
    if isinstance(value, float):
        return abs(value) < 1e308
    if isinstance(value, Decimal):
        return value.is_finite() and len(value.as_tuple().digits) <= 15
    return isinstance(value, date | time) and getattr(value, "year", 1901) > 1900 and not getattr(value, "tzinfo", None)


def _check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise RetoneError(
            f"A sheet holds {MAX_ROWS:,} rows of {MAX_COLUMNS:,} columns at most. Write .csv or .parquet."
        )
