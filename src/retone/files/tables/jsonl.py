"""JSON Lines."""

import json
import math
from typing import BinaryIO

from retone.corpus.sources.base import Source, file_lines
from retone.files.document import encoded
from retone.files.tables.grid import Added, Grid, as_text

_encode = json.JSONEncoder(ensure_ascii=False, default=as_text).encode


def extend(source: Source, added: Added, out: BinaryIO) -> None:
    """Put the new keys before each line's last brace, so that numbers keep every digit."""
    for line, cells in zip(file_lines(source.path), added.rows, strict=True):
        if line.strip():
            body, _, end = line.rpartition("}")
            comma = "" if body.strip() == "{" else ", "
            line = body + comma + _encode(dict(zip(added.names, cells, strict=True)))[1:] + end
        out.write(encoded(line))


def write(grid: Grid, out: BinaryIO) -> None:
    keys = grid.keys()
    for row in grid.rows:
        values = (None if isinstance(value, float) and not math.isfinite(value) else value for value in row)
        out.write(encoded(_encode(dict(zip(keys, values, strict=True))) + "\n"))
