"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow.parquet import ParquetFile

from retone.corpus.sources.base import Row, Source
from retone.errors import RetoneError

BATCH_ROWS = 16_384


class Parquet(Source):
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as file:
            self.schema, self.length = file.schema_arrow, file.metadata.num_rows
        self.names = self.schema.names

    def batches(self, names: list[str] | None = None) -> Iterator[pyarrow.RecordBatch]:
        with self._opened() as file:
            yield from file.iter_batches(BATCH_ROWS, columns=names, use_threads=False)

    def rows(self) -> Iterator[Row]:
        for batch in self.batches():
            yield from zip(*map(_values, batch.columns), strict=True)

    def column(self, at: int) -> Iterator[Any]:
        for batch in self.batches([self.names[at]]):
            yield from _values(batch[self.names[at]])

    def count(self) -> int:
        return self.length

    @contextmanager
    def _opened(self) -> Iterator[ParquetFile]:
        with self.path.open("rb") as stream:
            try:
                yield ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            except (pyarrow.ArrowException, OSError) as error:
                raise RetoneError(f"{self.path} is not a readable .parquet file: {error}") from error


def _values(column: pyarrow.Array) -> list[Any]:
    if column.type == pyarrow.float32():  # So that 0.1 does not become 0.10000000149.
        column = column.cast(pyarrow.string()).cast(pyarrow.float64())
    try:
        return column.to_pylist()
    except ValueError, OverflowError:  # Python has no nanoseconds, and no year 0.
        return column.cast(pyarrow.string()).to_pylist()
