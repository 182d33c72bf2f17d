"""What every table file offers."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from retone.corpus.lines import TextSource

SAMPLE_ROWS = 200
MAX_RECORD = 10_000_000  # Characters in a cell or a line.
Row = Sequence[Any]


class Source(ABC):
    path: Path
    names: list[str]
    title = ""  # Of a sheet.
    above: Sequence[Row] = ()  # The rows above the header.
    header_row = 0  # Counting from 1, if the names take up a row.

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """Every row under the header, empty ones too, with a value or None for each name."""

    def sample(self) -> list[Row]:
        return list(islice(self.rows(), SAMPLE_ROWS))

    def column(self, at: int) -> Iterator[Any]:
        return (row[at] for row in self.rows())

    def count(self) -> int:
        """The number of rows. Counting finds a broken row before any work is spent on those above it."""
        return sum(1 for _ in self.rows())


def file_lines(path: Path) -> Iterator[str]:
    with path.open("rb") as stream:
        yield from TextSource(stream, path, MAX_RECORD)


def header_index(rows: Sequence[Row]) -> int:
    """Which of the first rows is the header: the first that is about as full as the rows below."""
    filled = [sum(cell is not None and str(cell).strip() != "" for cell in row) for row in rows]
    usual = Counter(filter(None, filled)).most_common(1)
    needed = max(min(usual[0][0], 2), (usual[0][0] + 1) // 2) if usual else 0
    at = next((at for at, count in enumerate(filled) if count >= needed), 0)
    return at - 1 if at and _heads_an_index(rows[at - 1], rows[at]) else at


def _heads_an_index(row: Row, below: Row) -> bool:
    """pandas saves its row numbers under no name, so that the header of one column looks like a title."""
    return len(row) == len(below) == 2 and not row[0] and bool(row[1]) and str(below[0]).isdigit()
