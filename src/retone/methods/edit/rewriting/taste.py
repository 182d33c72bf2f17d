"""What a model prefers in a rewrite. Pairs can tune it, and --strength shifts it."""

import math
from dataclasses import dataclass, replace

from retone.methods.edit.student.search import Tally


@dataclass(frozen=True)
class Taste:
    """How proposals are ranked at strength 1: what is added to the student's log-probability."""

    edit: float = -3.0  # For each edit.
    delete: float = -0.5  # For each word deleted.
    write: float = 0.0  # For each word written.
    negation: float = 0.0  # For gaining or losing a negation.
    drop: float = -1.0  # For each word's worth of content lost, which a student learns from real pairs by chance.
    style: float = 6.5  # The weight of the critic's view of the style.
    fit: float = 1.5  # And of its view of the fluency.
    usual_fit: float | None = None  # For each word of real text. Without it, a rewrite is set against its source.
    least_marker: float = 0.1  # A sentence with none this strong has nothing to edit. 0 if edits need none.
    beam: int = 1  # Of the first search.
    trust: float = 0.0  # From 0 to 1, as more real pairs came with an unpaired corpus.
    few: bool = False  # Whether it was tuned for a student of few pairs.

    @property
    def paired(self) -> bool:
        """Only pairs can teach edits that need no marker."""
        return not self.least_marker

    @property
    def least_margin(self) -> float:
        """For a rewrite to have reached the style. A critic that has met pairs is content with plainer words."""
        return 1 + self.trust

    @property
    def reach(self) -> float:
        """Of the first search. The less the critic weighs, the less a script that is behind can make up."""
        return min(5.0, 2 + 2 * self.style)

    def at(self, strength: float) -> Taste:
        return replace(self, edit=self.edit + 3 * math.log(strength), style=self.style * strength**2)

    def worth(self, urge: float = 0.0) -> Tally:
        return Tally(deleted=self.delete, written=self.write, edits=self.edit + urge)
