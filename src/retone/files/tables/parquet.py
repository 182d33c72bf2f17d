"""Parquet."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import Any, BinaryIO

import pyarrow
from pyarrow.parquet import ParquetWriter

from retone.corpus.sources.base import Source
from retone.corpus.sources.parquet import BATCH_ROWS, Parquet
from retone.files.tables.grid import Added, Grid, as_text

TEXT = pyarrow.string()
# A column takes the first type that holds all its values exactly, or else is text.
TYPES: list[tuple[set[object], pyarrow.DataType]] = [
    ({str}, TEXT),
    ({bool}, pyarrow.bool_()),
    ({int, "long"}, pyarrow.int64()),
    ({int, float}, pyarrow.float64()),
    ({date}, pyarrow.date32()),
    ({datetime}, pyarrow.timestamp("us")),
    ({time}, pyarrow.time64("us")),
    ({timedelta}, pyarrow.duration("us")),
]


def extend(source: Parquet, added: Added, out: BinaryIO) -> None:
    """The other columns never leave Arrow, so they keep their types."""
    schema = pyarrow.schema([*source.schema, *((name, TEXT) for name in added.names)], source.schema.metadata)
    with ParquetWriter(out, schema) as writer:
        for batch in source.batches():
            columns = zip(*islice(added.rows, len(batch)), strict=True)
            writer.write(pyarrow.record_batch([*batch.columns, *(_array(c, TEXT) for c in columns)], schema=schema))


def write(grid: Grid, out: BinaryIO) -> None:
    types = _types(grid.source) if grid.source else []
    types += [TEXT] * (len(grid.names) - len(types))
    schema = pyarrow.schema(zip(grid.keys(), types, strict=True))
    with ParquetWriter(out, schema) as writer:
        while rows := list(islice(grid.rows, BATCH_ROWS)):
            writer.write(
                pyarrow.record_batch(list(map(_array, zip(*rows, strict=True), types, strict=True)), schema=schema)
            )


def _array(values: Iterable[Any], kind: pyarrow.DataType) -> pyarrow.Array:
    return pyarrow.array([None if v is None else as_text(v) for v in values] if kind == TEXT else values, kind)


def _types(source: Source) -> list[pyarrow.DataType]:
    kinds: list[set[object]] = [set() for _ in source.names]
    for row in source.rows():
        for seen, value in zip(kinds, row, strict=True):
            if type(value) is int and abs(value) > 2**53:
                seen.add("long" if abs(value) < 2**63 else str)
            elif value is not None:
                seen.add(type(value))
    return [next((kind for holds, kind in TYPES if seen <= holds), TEXT) for seen in kinds]
