"""CSV and TSV as people save them: any usual delimiter, ragged rows, a title above the header."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from retone.errors import RetoneError

SAMPLE_ROWS = 200
MAX_CELL = 10_000_000


class Dialect(NamedTuple):
    delimiter: str
    quoted: bool = True

    def rows(self, lines: Iterable[str], name: object) -> Iterator[list[str]]:
        csv.field_size_limit(max(MAX_CELL, csv.field_size_limit()))
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        reader = csv.reader(lines, delimiter=self.delimiter, quoting=quoting, strict=True)
        row_start = 1
        try:
            for row in reader:
                yield row
                row_start = reader.line_num + 1
        except csv.Error as error:
            raise RetoneError(
                f"{name}, line {row_start}: {error}. A cell that opens with a quote must end with one, "
                'and quotes inside it are doubled ("").'
            ) from error


def find_dialect(lines: Callable[[], Iterable[str]], suffix: str) -> Dialect:
    """The delimiter that gives the first rows one width. `lines` reads the file from its start."""

    def regularity(delimiter: str) -> float:
        rows = islice(csv.reader(lines(), delimiter=delimiter), SAMPLE_ROWS)
        widths = [len(row) for row in rows if any(row)]
        width, count = Counter(widths).most_common(1)[0] if widths else (0, 0)
        # Prose is full of commas too, but then the header has none.
        return count / len(widths) if width > 1 and (widths[0] == width or count > 0.9 * len(widths) - 3) else 0

    csv.field_size_limit(max(MAX_CELL, csv.field_size_limit()))
    delimiter = max("\t,;|" if suffix == ".tsv" else ",;\t|", key=regularity)
    if delimiter != "\t":
        return Dialect(delimiter)
    # Spreadsheets quote the cells of a TSV; scripts do not, and then a quote is only text.
    try:
        cells = (cell for row in Dialect("\t").rows(lines(), "") for cell in row)
        return Dialect("\t", quoted=not any("\t" in cell and "\n" in cell for cell in cells))
    except RetoneError:
        return Dialect("\t", quoted=False)


def header_index(rows: Sequence[Sequence[object]]) -> int:
    """Which of the first rows is the header: the first that is about as full as the rows below."""
    filled = [sum(cell is not None and str(cell).strip() != "" for cell in row) for row in rows]
    usual = Counter(filter(None, filled)).most_common(1)
    needed = max(min(usual[0][0], 2), (usual[0][0] + 1) // 2) if usual else 0
    return next((at for at, count in enumerate(filled) if count >= needed), 0)
