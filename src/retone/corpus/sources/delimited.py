"""CSV and TSV as people save them: any usual delimiter, ragged rows, a title above the header."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from retone.corpus.sources.base import MAX_RECORD, SAMPLE_ROWS, Row, Source, file_lines, header_index
from retone.errors import RetoneError


class Dialect(NamedTuple):
    delimiter: str
    quoted: bool = True
    spaced: bool = False  # A space follows each delimiter, as when typed by hand.

    def rows(self, lines: Iterable[str], name: object) -> Iterator[list[str]]:
        csv.field_size_limit(max(MAX_RECORD, csv.field_size_limit()))
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        reader = csv.reader(lines, delimiter=self.delimiter, quoting=quoting, skipinitialspace=self.spaced, strict=True)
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
        widths = []
        with suppress(csv.Error):  # A quote that never closes. The rows above it must tell.
            for row in islice(csv.reader(lines(), delimiter=delimiter, skipinitialspace=True), SAMPLE_ROWS):
                widths += [len(row)] if any(row) else []
        width, count = Counter(widths).most_common(1)[0] if widths else (0, 0)
        # Prose is full of commas too, but then the header has none.
        return count / len(widths) if width > 1 and (widths[0] == width or count > 0.9 * len(widths) - 3) else 0

    csv.field_size_limit(max(MAX_RECORD, csv.field_size_limit()))
    delimiter = max("\t,;|" if suffix == ".tsv" else ",;\t|", key=regularity)
    if delimiter != "\t":
        first = next((line for line in islice(lines(), SAMPLE_ROWS) if delimiter in line), "")
        return Dialect(delimiter, spaced=first.count(delimiter + " ") == first.count(delimiter) > 0)
    # Spreadsheets quote the cells of a TSV; scripts do not, and then a quote is only text.
    try:
        cells = (cell for row in Dialect("\t").rows(lines(), "") for cell in row)
        return Dialect("\t", quoted=not any("\t" in cell and "\n" in cell for cell in cells))
    except RetoneError:
        return Dialect("\t", quoted=False)


class Delimited(Source):
    def __init__(self, path: Path) -> None:
        self.path = path
        # Excel takes a first line such as "sep=;" for the delimiter, and hides it.
        self.hint = re.fullmatch(r"sep=(.)\r?\n", next(file_lines(path), ""))
        self.dialect = Dialect(self.hint[1]) if self.hint else find_dialect(self.lines, path.suffix.lower())
        first = list(islice(self.dialect.rows(self.lines(), path), SAMPLE_ROWS))
        at = header_index(first)
        self.above, self.header_row = first[:at], at + 1
        self.names = first[at] if any(map(any, first)) else []

    def lines(self) -> Iterator[str]:
        return islice(file_lines(self.path), bool(self.hint), None)

    def rows(self) -> Iterator[Row]:
        width = len(self.names)
        for number, row in islice(enumerate(self.dialect.rows(self.lines(), self.path), 1), self.header_row, None):
            if any(map(str.strip, row[width:])):
                raise RetoneError(
                    f"{self.path}, row {number}: {len(row)} cells under {width} column names. "
                    "Put quotes around text that holds the delimiter."
                )
            yield row if len(row) == width else (row + [None] * width)[:width]
