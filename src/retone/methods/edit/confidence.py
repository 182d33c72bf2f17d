"""The chance that a proposal is usable: right in style, true in content, and fluent.

The weights are a logistic regression on model-labelled readings of dev rewrites; docs/edit.md gives the method.
"""

import numpy as np

from retone.methods.edit.critic import Opinion


def log_odds(
    likelihood: np.ndarray, length: np.ndarray, clarity: np.ndarray, fit: np.ndarray, after: Opinion
) -> np.ndarray:
    """From the student's log-probability, the source's length and how clearly it has its style, and the gain in fit."""
    return (
        2.1
        + 0.3 * likelihood.clip(-15)
        - 1.5 * np.log(length)
        + 0.19 * clarity.clip(-2, 6)
        + 0.2 * fit.clip(-12, 2)
        + 0.24 * after.margin.clip(max=6)
        - 1.25 * after.residue.clip(max=1)
    )


def cleanness(opinion: Opinion) -> np.ndarray:
    """A ceiling on the confidence: however fluent, text with the old style left in it must not pass."""
    return chance(2 * opinion.margin) * np.exp(-3 * (opinion.residue - 0.1).clip(0))


def warrant(marker: np.ndarray) -> np.ndarray:
    """Another ceiling: a faint marker is mostly a topic, and "I called" must not become "I loved"."""
    return np.interp(marker, [0.36, 0.48], [0.25, 1.0])


def chance(odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(odds / 2)
