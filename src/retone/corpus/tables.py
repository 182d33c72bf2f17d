"""Tables as columns of text, from files or dataframes."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retone.console import note
from retone.corpus.sources import SUFFIXES, Source, open_sources
from retone.errors import RetoneError, unknown


def fold(name: str) -> str:
    """A name or label without the differences that nobody means: case, spacing and character width."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


def find_column(name: str, columns: Sequence[str]) -> int:
    matches = [at for at, column in enumerate(columns) if column == name]
    matches = matches or [at for at, column in enumerate(columns) if fold(column) == fold(name)]
    if not matches:
        raise unknown("column", name, columns)
    check_distinct([name] * len(matches))
    return matches[0]


def cell_text(value: object) -> str:
    if type(value) is str:
        return value
    if (
        value is None
        or (isinstance(value, float) and math.isnan(value))
        or type(value).__name__ in ("NAType", "NaTType")
    ):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


@dataclass
class Table:
    names: list[str]
    rows: list[list[str]]

    def column(self, at: int) -> list[str]:
        return [row[at] if at < len(row) else "" for row in self.rows]

    @classmethod
    def of(cls, names: Iterable[object], rows: Iterable[Iterable[object]]) -> Table:
        return cls([str(name).strip() for name in names], [list(map(cell_text, row)) for row in rows])

    @classmethod
    def from_frame(cls, frame: Any) -> Table:
        """From a pandas or polars dataframe, or a Hugging Face dataset."""
        names = frame_names(frame)
        return cls.of(names, zip(*(frame_column(frame, name) for name in names), strict=True))

    @classmethod
    def read(cls, path: Path, column: str | None = None, sheet: str | None = None) -> Table:
        """Read a file. Of a workbook, read `sheet`, or the first that has `column`, or else several columns."""
        if sheet is not None and path.suffix.lower() != ".xlsx":
            raise RetoneError(f"--sheet is for .xlsx workbooks, and {path} is none.")
        if path.suffix.lower() not in SUFFIXES:
            raise RetoneError(
                f"{path} is not a corpus. Give a folder of <style>.txt files, or a table ({', '.join(SUFFIXES)})."
            )

        def fits(source: Source) -> bool:
            return fold(column) in map(fold, source.names) if column else len(source.names) > 1

        sources = open_sources(path, sheet)
        source = next(filter(fits, sources), sources[0])
        if len(sources) > 1:
            titles = ", ".join(other.title for other in sources)
            note(f"Reading the sheet {source.title!r}, of: {titles}. --sheet chooses another.")
        table = cls.of(source.names, source.rows())
        if not any(map(any, table.rows)):
            raise RetoneError(f"{path} has a header, but no rows under it.")
        return table


def frame_names(frame: Any) -> list[Any]:
    names = frame.column_names if hasattr(type(frame), "column_names") else frame.columns
    if isinstance(names, dict):
        raise RetoneError(f"This dataset has the splits {', '.join(names)}. Give one, as in dataset[{min(names)!r}].")
    check_distinct(list(names))
    return list(names)


def frame_column(frame: Any, name: object) -> Sequence[object]:
    column = frame[name]
    if hasattr(column, "to_pylist"):
        return column.to_pylist()
    return column.to_list() if hasattr(column, "to_list") else column[:]


def check_distinct(names: Sequence[object]) -> None:
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise RetoneError(f"{count} columns are named {name!r}. Rename all but one.")
