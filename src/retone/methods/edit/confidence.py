"""The chance that a proposal is usable: right in style, true in content, and fluent.

The weights are logistic regressions on model-labelled readings of dev rewrites; docs/edit.md gives the method.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retone.methods.edit.critic import WEAK, Opinion
from retone.text import chinese
from retone.text.tokens import Words

UNWARRANTED = 0.25
TRUSTED_MARKER = 0.13  # What full trust in the student adds to a marker.
HAN_WORDS = 0.6  # In a Chinese character.


class Calibration(NamedTuple):
    level: float
    surprise: float  # The student's, at its own rewrite.
    length: float
    clarity: float  # How clearly the source has its style.
    fluency: float  # How far the rewrite's fit for each word is above the usual one.
    margin: float
    residue: float
    strictness: float  # How fast residue also lowers the ceiling.
    floor: float  # The default one.

    def log_odds(
        self, likelihood: np.ndarray, length: np.ndarray, clarity: np.ndarray, fluency: np.ndarray, after: Opinion
    ) -> np.ndarray:
        return (
            self.level
            + self.surprise * np.log(1 - likelihood)
            + self.length * np.log(length)
            + self.clarity * clarity.clip(-2, 6)
            + self.fluency * fluency.clip(-3, 1)
            + self.margin * after.margin.clip(max=6)
            + self.residue * after.residue
        )

    def cleanness(self, opinion: Opinion) -> np.ndarray:
        """A ceiling on the confidence: however fluent, text with the old style left in it must not pass."""
        return chance(2 * opinion.margin) * np.exp(-self.strictness * (opinion.residue - 0.1).clip(0))


USUAL = Calibration(3.9, -1.38, -2.01, 0.18, 1.69, 0.24, 0.0, strictness=3.0, floor=0.3)
# Where a student that has met many real pairs keeps a marker, it is often right that the word is no opinion here.
TRUSTING = Calibration(3.37, -1.61, -1.0, 0.16, 1.08, 0.1, -1.57, strictness=0.0, floor=0.4)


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
