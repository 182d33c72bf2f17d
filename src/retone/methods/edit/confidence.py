"""The chance that a proposal is usable: right in style, true in content, and fluent.

The weights are a logistic regression on model-labelled readings of dev rewrites; docs/edit.md gives the method.
"""

import numpy as np

from retone.methods.edit.critic import Opinion


def soundness(
    likelihood: np.ndarray, actions: np.ndarray, opinion: Opinion, fit: np.ndarray, marker: np.ndarray
) -> np.ndarray:
    """Log-odds for how well each edit was made. `marker` is the source's strongest, the surest thing to edit."""
    return (
        0.47 * likelihood / np.sqrt(actions + 1)
        + 0.34 * opinion.margin.clip(max=6)
        + 0.08 * fit.clip(-12, 2)
        + 1.2 * marker.clip(max=1)
    )


def log_odds(sound: np.ndarray, actions: np.ndarray, length: np.ndarray) -> np.ndarray:
    """Each further word, read or changed, is another chance to go wrong."""
    return 3.0 + sound - 2.1 * np.log(actions + 1) - 0.9 * np.log(length)


def cleanness(opinion: Opinion) -> np.ndarray:
    """A ceiling on the confidence: however fluent, text with the old style left in it must not pass."""
    return chance(2 * opinion.margin) * np.exp(-3 * (opinion.residue - 0.1).clip(0))


def warrant(marker: np.ndarray) -> np.ndarray:
    """Another ceiling: a faint marker is mostly a topic, and "I called" must not become "I loved"."""
    return np.interp(marker, [0.32, 0.42], [0.25, 1.0])


def chance(odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(odds / 2)
