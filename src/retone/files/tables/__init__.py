"""Tables: one column is rewritten into new ones, and every other cell stays.

Each format's module has `extend`, which adds columns to a copy of a file of that format, and `write`, which makes a
new file from the values of any table.
"""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import BinaryIO

from retone.corpus.labels import column_to_rewrite
from retone.corpus.sources import Source, open_sources
from retone.corpus.tables import Table
from retone.errors import RetoneError, needs_extra
from retone.files.document import Batch, Document, Results, batched, encoded
from retone.files.tables.grid import Added, Grid, added_cells, added_names, text_of
from retone.files.text import Lines

FORMATS = {".csv": "delimited", ".tsv": "delimited", ".jsonl": "jsonl", ".parquet": "parquet", ".xlsx": "xlsx"}


class Column(Document):
    """A column of a table file. `writes` is the output's extension, which is empty for standard output."""

    unit = "row"

    def __init__(self, path: Path, column: str | None, sheet: str | None, writes: str, alternatives: int) -> None:
        self.reads, self.alternatives, self.for_excel = path.suffix.lower(), alternatives, bool(writes)
        fallback = ".csv" if self.reads in (".parquet", ".xlsx") else self.reads
        self.writes = writes if writes in (*FORMATS, ".txt") else fallback
        self.format = _format(self.writes) if self.writes in FORMATS else None
        self.source, self.at = _find(open_sources(path, sheet), column)
        self.length, self.name = self.source.count(), self.source.names[self.at].strip()
        where = f" of the sheet {self.source.title!r}" if self.source.title else ""
        self.remarks = [f"Rewriting the column {self.name!r}{where}."] if column is None else []

    def batches(self) -> Iterator[Batch]:
        first = self.source.header_row + 1
        for span, texts in batched(text_of(value, self.name) for value in self.source.column(self.at)):
            yield Batch(texts, range(first + span.start, first + span.stop), span.stop / max(self.length, 1))

    def write(self, rewritten: Iterator[tuple[Batch, Results]], out: BinaryIO) -> None:
        source, found = self.source, (found for _, results in rewritten for found in results)
        if self.format is None:
            out.writelines(encoded(" ".join(one.text.splitlines()) + "\n") for each in found for one in each)
            return
        names = added_names(self.name, self.alternatives, source.names)
        added = Added(names, (added_cells(each, self.alternatives) for each in found), self.at, self.for_excel)
        if self.writes == self.reads:
            self.format.extend(source, added, out)
        else:
            self.format.write(Grid.of(source, added, self.writes), out)


class LinesToTable(Lines):
    """Plain lines, written as a table with the column `text`."""

    def __init__(self, source: list[str] | Path | None, writes: str, alternatives: int) -> None:
        super().__init__(source, keeps_mark=False)
        self.writes, self.format, self.alternatives = writes, _format(writes), alternatives

    def write(self, rewritten: Iterator[tuple[Batch, Results]], out: BinaryIO) -> None:
        names = ["text", *added_names("text", self.alternatives, [])]
        rows = ([each[0].source, *added_cells(each, self.alternatives)] for _, results in rewritten for each in results)
        self.format.write(Grid(names, rows, self.writes), out)


def _format(suffix: str) -> ModuleType:
    with needs_extra("tables", f"Writing {suffix} files"):
        return import_module(f"{__name__}.{FORMATS[suffix]}")


def _find(sources: list[Source], column: str | None) -> tuple[Source, int]:
    """The one sheet that has the column, and the column's index."""
    found, errors = [], []
    for source in sources:
        try:
            found.append((source, column_to_rewrite(Table.of(source.names, source.sample()), column)))
        except RetoneError as error:
            errors.append(f"Sheet {source.title!r}: {error}" if len(sources) > 1 else str(error))
    if not found:
        raise RetoneError("\n".join(errors[:5]))
    if len(found) > 1:
        titles = ", ".join(source.title for source, _ in found)
        raise RetoneError(f"Several sheets have text to rewrite: {titles}. Choose one with --sheet.")
    return found[0]
