"""What became of the texts of a job."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from retone.rewriter import Rewrite

MEANINGS = {
    "rewritten": "rewritten",
    "already": "needed no change",
    "failed": "failed (a sentence that needed rewriting was left as it is)",
    "unsupported": "unsupported (text in another language was left as it is)",
}
LISTED = 5


@dataclass
class Summary:
    counts: Counter[str] = field(default_factory=Counter)
    first_problems: list[int] = field(default_factory=list)  # Counting texts from 1.
    seen: int = 0

    def watch(self, results: Iterable[list[Rewrite]]) -> Iterator[list[Rewrite]]:
        for alternatives in results:
            self.seen += 1
            best = alternatives[0]
            self.counts[best.status] += bool(best.source.strip())
            if best.status in ("failed", "unsupported") and len(self.first_problems) < LISTED:
                self.first_problems.append(self.seen)
            yield alternatives

    @property
    def problems(self) -> int:
        return self.counts["failed"] + self.counts["unsupported"]

    def __str__(self) -> str:
        parts = [f"{self.counts[status]:,} {meaning}" for status, meaning in MEANINGS.items() if self.counts[status]]
        where = ", ".join(map(str, self.first_problems)) + (", ..." if self.problems > LISTED else "")
        return (", ".join(parts) or "No text") + (f". See number {where}." if where and self.seen > 1 else ".")
