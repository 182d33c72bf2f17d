"""JSON Lines: an object a line, whose keys are the columns."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from retone.corpus.sources.base import Row, Source, file_lines
from retone.errors import RetoneError


class JsonLines(Source):
    def __init__(self, path: Path) -> None:
        self.path, self.length = path, 0
        names: dict[str, Any] = {}
        for record in self._records():
            names |= record
            self.length += 1
        self.names = list(names)

    def rows(self) -> Iterator[Row]:
        return (list(map(record.get, self.names)) for record in self._records())

    def column(self, at: int) -> Iterator[Any]:
        return (record.get(self.names[at]) for record in self._records())

    def count(self) -> int:
        return self.length

    def _records(self) -> Iterator[dict[str, Any]]:
        for number, line in enumerate(file_lines(self.path), 1):
            try:
                record = json.loads(line) if line.strip() else {}
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                raise RetoneError(
                    f"{self.path}, line {number}: not valid JSON ({cause}). Each line must hold one whole object."
                ) from error
            if not isinstance(record, dict):
                raise RetoneError(f"{self.path}, line {number}: each line must hold one JSON object.")
            yield record
