"""What every kind of input does: hand over its texts in batches, and write their rewrites."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

from retone.rewriter import Rewrite

BATCH = 1 << 18  # Characters.
Results = list[list[Rewrite]]  # The alternatives for each text, the best first.


class Batch(NamedTuple):
    texts: list[str]
    places: Sequence[int]  # The number of each text's line or row.
    done: float  # The share of the document that ends with this batch.
    context: Sequence[Any] = ()  # For each text, what the document needs to put it back.


class Document(ABC):
    unit = "line"  # What `Batch.places` counts.
    remarks: Sequence[str] = ()  # What the user should know of how it was read.

    @abstractmethod
    def batches(self) -> Iterator[Batch]: ...

    def restore(self, batch: Batch, results: Results) -> Results:
        """The results as they stand in the document."""
        return results

    @abstractmethod
    def write(self, rewritten: Iterator[tuple[Batch, Results]], out: BinaryIO) -> None: ...


def batched(texts: Iterable[str]) -> Iterator[tuple[range, list[str]]]:
    """Batches of about equal work, each with its range of indices."""
    batch: list[str] = []
    start = size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 20
        if size >= BATCH:
            yield range(start, start + len(batch)), batch
            start, batch, size = start + len(batch), [], 0
    yield range(start, start + len(batch)), batch


def fields_of(record: Any) -> dict[str, Any]:
    """A `Rewrite` or an `Edit` for a JSON encoder. Far faster than `dataclasses.asdict`, which copies every value."""
    return {name: getattr(record, name) for name in record.__slots__}


def encoded(text: str) -> bytes:
    """UTF-8. Half an emoji, as JSON may hold, is spelt out as JSON spells it."""
    return text.encode(errors="backslashreplace")
