"""The chance that a proposal is usable: right in style, true in content, and fluent.

The weights are a logistic regression on model-labelled readings of dev rewrites; docs/edit.md gives the method.
"""

from collections.abc import Sequence

import numpy as np

from retone.methods.edit.critic import WEAK, Opinion
from retone.text import chinese
from retone.text.tokens import Words

UNWARRANTED = 0.25
TRUSTED_ODDS, TRUSTED_MARKER = 0.6, 0.13  # What full trust in the student adds to the log-odds, and to a marker.
HAN_WORDS = 0.6  # In a Chinese character.


def log_odds(
    likelihood: np.ndarray, length: np.ndarray, clarity: np.ndarray, fluency: np.ndarray, margin: np.ndarray
) -> np.ndarray:
    """From the student's log-probability, the source's length and how clearly it has its style, and how far the
    rewrite's fit for each word is above the usual one."""
    return (
        3.9
        - 1.38 * np.log(1 - likelihood)
        - 2.01 * np.log(length)
        + 0.18 * clarity.clip(-2, 6)
        + 1.69 * fluency.clip(-3, 1)
        + 0.24 * margin.clip(max=6)
    )


def spoken_lengths(sentences: Sequence[Words]) -> np.ndarray:
    return np.array([len(words) * (HAN_WORDS if any(map(chinese.is_han, words)) else 1) for words in sentences])


def cleanness(opinion: Opinion) -> np.ndarray:
    """A ceiling on the confidence: however fluent, text with the old style left in it must not pass."""
    return chance(2 * opinion.margin) * np.exp(-3 * (opinion.residue - 0.1).clip(0))


def warrant(source: Opinion, trust: float) -> np.ndarray:
    """Another ceiling: a faint marker is mostly a topic, and "I called" must not become "I loved".

    Two faint ones back each other up, as in "never recommend". A trusted student needs less to go on.
    """
    strongest = source.strongest()
    marker = (WEAK + source.residue).clip(strongest, 1.3 * strongest) + TRUSTED_MARKER * trust
    return np.interp(marker, [0.36, 0.48], [UNWARRANTED, 1.0])


def chance(odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(odds / 2)
