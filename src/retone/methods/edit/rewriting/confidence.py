"""The chance that a proposal is usable: right in style, true in content, and fluent.

The weights are logistic regressions on model-labelled readings of dev rewrites; docs/edit.md gives the method.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retone.methods.edit.judging.critic import WEAK, Opinion
from retone.text import chinese
from retone.text.tokens import Words

UNWARRANTED = 0.25
TRUSTED_MARKER = 0.13  # What full trust in the student adds to a marker.
HAN_WORDS = 0.6  # In a Chinese character.

type Values = np.ndarray | float


class Signs(NamedTuple):
    """What speaks for or against some proposals, or the weight of each sign in the log-odds."""

    surprise: Values = 0.0  # The student's, at its own rewrite.
    length: Values = 0.0
    clarity: Values = 0.0  # How clearly the source has its style.
    fluency: Values = 0.0  # How far the rewrite's fit for each word is above the usual one.
    smoothness: Values = 0.0  # How far its whole fit is above its source's.
    margin: Values = 0.0
    residue: Values = 0.0
    dropped: Values = 0.0
    made_up: Values = 0.0


class Calibration(NamedTuple):
    level: float
    weights: Signs
    strictness: float = 3.0  # How fast residue also lowers the ceiling.
    floor: float = 0.3  # The default one.

    def log_odds(self, signs: Signs) -> np.ndarray:
        return np.asarray(self.level + sum(weight * sign for weight, sign in zip(self.weights, signs, strict=True)))

    def cleanness(self, opinion: Opinion) -> np.ndarray:
        """A ceiling on the confidence: however fluent, text with the old style left in it must not pass."""
        return chance(2 * opinion.margin) * np.exp(-self.strictness * (opinion.residue - 0.1).clip(0))


USUAL = Calibration(3.9, Signs(surprise=-1.38, length=-2.01, clarity=0.18, fluency=1.69, margin=0.24))
# Where a student that has met many real pairs keeps a marker, it is often right that the word is no opinion here.
TRUSTING = Calibration(
    3.76,
    Signs(surprise=-2.04, length=-1.43, clarity=0.19, fluency=1.03, margin=0.25, residue=-1.14),
    strictness=0.0,
    floor=0.5,
)
PAIRED = Calibration(2.21, Signs(surprise=-1.5, fluency=0.57, margin=0.15, dropped=-1.48, made_up=-1.33))
# The ear has heard too little of a few pairs to judge how anything sounds.
FEW_PAIRS = Calibration(5.89, Signs(surprise=-3.57, length=-0.92, margin=0.27, dropped=-0.89))
# A paired detoxifier's edits are few and small, so what counts is how the text sounds around them.
DETOXIFYING = Calibration(1.58, Signs(surprise=-2.08, clarity=0.19, smoothness=0.19, dropped=-1.18), floor=0.5)


def spoken_lengths(sentences: Sequence[Words]) -> np.ndarray:
    return np.array([len(words) * (HAN_WORDS if any(map(chinese.is_han, words)) else 1) for words in sentences])


def warrant(source: Opinion, trust: float) -> np.ndarray:
    """Another ceiling: a faint marker is mostly a topic, and "I called" must not become "I loved".

    Two faint ones back each other up, as in "never recommend". A trusted student needs less to go on.
    """
    strongest = source.strongest()
    marker = (WEAK + source.residue).clip(strongest, 1.3 * strongest) + TRUSTED_MARKER * trust
    return np.interp(marker, [0.36, 0.48], [UNWARRANTED, 1.0])


def chance(odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(odds / 2)
