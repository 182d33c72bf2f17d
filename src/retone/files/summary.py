"""What became of the texts of a job."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from retone.files.document import Results

MEANINGS = {
    "rewritten": "rewritten",
    "already": "needed no change",
    "failed": "failed (a sentence that needed rewriting was left as it is)",
    "unsupported": "unsupported (text in another language was left as it is)",
}
LISTED = 5


@dataclass
class Summary:
    counts: Counter[str] = field(default_factory=Counter)  # Of each status, blank texts aside.
    unit: str = "line"
    first_problems: list[int] = field(default_factory=list)

    def add(self, results: Results, places: Sequence[int]) -> None:
        for place, (best, *_) in zip(places, results, strict=True):
            if best.source.strip():
                self.counts[best.status] += 1
            if best.status in ("failed", "unsupported") and len(self.first_problems) < LISTED:
                self.first_problems.append(place)

    @property
    def problems(self) -> int:
        return self.counts["failed"] + self.counts["unsupported"]

    def __str__(self) -> str:
        parts = [f"{self.counts[status]:,} {meaning}" for status, meaning in MEANINGS.items() if self.counts[status]]
        counted = (", ".join(parts) or "No text") + "."
        if not self.first_problems or self.counts.total() == 1:
            return counted
        more = " and others" if self.problems > LISTED else ""
        return f"{counted} See {self.unit}{'s' * (self.problems > 1)} {', '.join(map(str, self.first_problems))}{more}."
