"""Whether a sentence holds any of the old style, as the critic, the ear and a trusted student see it together.

Such a student knows many an opinion that has no marker, as in "he rolled his eyes". The weights are a logistic
regression on sentences of both styles and of neither; docs/edit.md gives the method.
"""

from collections.abc import Callable

import numpy as np

from retone.methods.edit.judging.critic import Opinion
from retone.methods.edit.rewriting.confidence import UNWARRANTED

LEVEL, MARKER, MARGIN, WISH = -3.3, 0.92, -0.59, 2.06
MOST_MARKER, MOST_WISH = 0.6, 12.0  # Neither says more beyond this.
DOUBT = 0.8  # In log-odds either side of even: from a sentence that warrants no rewrite to one that fully does.

Wishes = Callable[[np.ndarray], np.ndarray]  # The student's wish to edit each of these rows.


def is_needed(opinion: Opinion, wishes: Wishes) -> np.ndarray:
    """In doubt it is: the sentence then fails, where it would otherwise pass for one that is in the style."""
    return trusted_warrant(opinion, wishes) > UNWARRANTED


def trusted_warrant(opinion: Opinion, wishes: Wishes) -> np.ndarray:
    """A ceiling on the confidence, so that a plain fact stays as it is whatever style it is said to have."""
    odds = LEVEL + MARKER * opinion.strongest().clip(0, MOST_MARKER) + MARGIN * opinion.margin
    # The student is slow to ask, so it is spared where its answer could change nothing.
    if len(rows := np.flatnonzero((odds <= DOUBT) & (odds + WISH * np.log1p(MOST_WISH) >= -DOUBT))):
        odds[rows] += WISH * np.log1p(wishes(rows).clip(max=MOST_WISH))
    return np.interp(odds, [-DOUBT, DOUBT], [UNWARRANTED, 1.0])
