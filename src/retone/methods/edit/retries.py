"""Wider and bolder searches, for sentences whose best proposal falls short."""

import math
from typing import NamedTuple

HALF_FLIP = 0.6  # In residue.
PROMISE = 0.3  # Where a trusted student's first proposal has less chance, however clean, a retry seldom mends it.


class Boldness(NamedTuple):
    beam: int
    reach: float
    urge: float  # What each edit earns.


class Retry(NamedTuple):
    usual: Boldness
    trusting: Boldness  # For a student that has full trust.
    least_margin: float
    most_residue: float
    least_fit: float = -math.inf

    def boldness(self, trust: float) -> Boldness:
        beam, reach, urge = (a + (b - a) * trust for a, b in zip(self.usual, self.trusting, strict=True))
        return Boldness(round(beam), reach, urge)

    def is_needed(self, margin: float, residue: float, fit: float) -> bool:
        return margin < self.least_margin or residue >= self.most_residue or fit < self.least_fit


MILD = Retry(Boldness(5, 6.5, 1.2), Boldness(3, 6.5, 1.2), 1.5, 0.4, -4.0)
# A last resort, since it also edits clauses that have no style.
BOLD = Retry(Boldness(8, 9.0, 3.5), Boldness(15, 13.5, 2.0), 1.0, HALF_FLIP)
