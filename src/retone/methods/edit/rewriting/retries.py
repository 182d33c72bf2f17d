"""Wider and bolder searches, for sentences whose best proposal falls short."""

import math
from typing import NamedTuple

from retone.methods.edit.rewriting.taste import Taste

HALF_FLIP = 0.6  # In residue.
PROMISE = 0.45  # Where a trusted student's first proposal has less chance, however clean, a retry seldom mends it.


class Retry(NamedTuple):
    beam: int
    reach: float
    urge: float  # What each edit earns.
    least_margin: float
    most_residue: float = HALF_FLIP
    least_fit: float = -math.inf

    def is_needed(self, margin: float, residue: float, fit: float) -> bool:
        return margin < self.least_margin or residue >= self.most_residue or fit < self.least_fit


SPARING = Retry(4, 6.5, 1.2, least_margin=0.0)  # The only one for a paired model, which a retry seldom betters.


def mild(taste: Taste) -> Retry:
    return Retry(round(5 - 2 * taste.trust), 6.5, 1.2, least_margin=1.5, most_residue=0.4, least_fit=-4.0)


def bold(taste: Taste) -> Retry:
    """A last resort, since it also edits clauses that have no style."""
    return Retry(15, 13.5, 2.0, taste.least_margin)
