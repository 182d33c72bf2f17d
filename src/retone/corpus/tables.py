"""Tables as columns of text, from files or dataframes."""

import io
import json
import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retone.corpus.delimited import SAMPLE_ROWS, find_dialect, header_index
from retone.corpus.files import read_lines, read_text
from retone.errors import RetoneError, needs_extra, unknown

SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx")


def fold(name: str) -> str:
    """A name or label without the differences that nobody means: case, spacing and character width."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


def find_column(name: str, columns: Sequence[str]) -> int:
    matches = [at for at, column in enumerate(columns) if column == name]
    matches = matches or [at for at, column in enumerate(columns) if fold(column) == fold(name)]
    if not matches:
        raise unknown("column", name, columns)
    if len(matches) > 1:
        raise RetoneError(f"{len(matches)} columns are named {name!r}. Rename all but one.")
    return matches[0]


def cell_text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)) or type(value).__name__ == "NAType":
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def json_record(line: str, number: int, name: object) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except ValueError as error:
        raise RetoneError(f"{name}, line {number}: not valid JSON ({error}).") from error
    if not isinstance(record, dict):
        raise RetoneError(f"{name}, line {number}: each line must hold one JSON object.")
    return record


@dataclass
class Table:
    names: list[str]
    rows: list[list[str]]

    def column(self, at: int) -> list[str]:
        return [row[at] if at < len(row) else "" for row in self.rows]

    @classmethod
    def from_frame(cls, frame: Any) -> "Table":
        """From a pandas or polars dataframe, or a Hugging Face dataset."""
        names = list(getattr(frame, "column_names", None) or frame.columns)
        rows = zip(*(frame[name] for name in names), strict=True)
        return cls([str(name) for name in names], [list(map(cell_text, row)) for row in rows])

    @classmethod
    def from_grid(cls, rows: list[list[str]], name: object) -> "Table":
        """From rows of cells, among which is the header."""
        if not any(map(any, rows)):
            raise RetoneError(f"{name} is empty.")
        at = header_index(rows[:SAMPLE_ROWS])
        names = rows[at]
        if not any(map(any, rows[at + 1 :])):
            raise RetoneError(f"{name} has a header, but no rows under it.")
        for number, row in enumerate(rows[at:], at + 1):
            if any(row[len(names) :]):
                raise RetoneError(
                    f"{name}, row {number}: {len(row)} cells under {len(names)} column names. "
                    "Put quotes around text that holds the delimiter."
                )
        return cls([name.strip() for name in names], rows[at + 1 :])

    @classmethod
    def read(cls, path: Path) -> "Table":
        suffix = path.suffix.lower()
        if suffix in (".csv", ".tsv"):
            text = read_text(path)
            dialect = find_dialect(lambda: io.StringIO(text, newline=""), suffix)
            return cls.from_grid(list(dialect.rows(io.StringIO(text, newline=""), path)), path)
        if suffix == ".jsonl":
            lines = enumerate(read_lines(path), 1)
            records = [json_record(line, number, path) for number, line in lines if line.strip()]
            names = list({name: None for record in records for name in record})
            return cls(names, [[cell_text(record.get(name)) for name in names] for record in records])
        if suffix not in SUFFIXES:
            raise RetoneError(
                f"{path} is not a corpus. Give a folder of <style>.txt files, or a table ({', '.join(SUFFIXES)})."
            )
        with needs_extra("train", f"Reading {suffix} files"):
            import fastexcel
            import polars
        try:
            if suffix == ".parquet":
                return cls.from_frame(polars.read_parquet(path, glob=False))
            sheet = fastexcel.read_excel(path).load_sheet(0, header_row=None, dtypes="string")
            return cls.from_grid(cls.from_frame(sheet.to_polars()).rows, path)
        except (polars.exceptions.PolarsError, fastexcel.FastExcelError) as error:
            raise RetoneError(f"{path} is not a readable {suffix} file: {error}") from error
