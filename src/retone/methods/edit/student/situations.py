"""Where a walker stands and what it has just done, as hashes by which counts can be looked up."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from retone.methods.edit.student.script import DELETE, KEEP, WRITE
from retone.nn.batching import pad
from retone.text.ngrams import MIX, Ngrams
from retone.text.tokens import Words

Situations = dict[str, np.ndarray]  # For each trait, a column with a row for each step.
AROUND = {"far_behind": -2, "behind": -1, "here": 0, "ahead": 1}  # Words of the source.
MARGIN = 2


def numbered(words: Words) -> np.ndarray:
    return (Ngrams.of([words], 1).keys[0, :-1] >> 1).astype(np.int64)


def numbered_sources(sources: Sequence[Words]) -> np.ndarray:
    """[sources, words], with a margin of zeros on both sides."""
    return np.pad(pad([numbered(words).tolist() for words in sources]), ((0, 0), (MARGIN, MARGIN)))


def situations_at(
    sources: np.ndarray, scripts: np.ndarray, writable: np.ndarray, rows: np.ndarray, steps: np.ndarray
) -> Situations:
    """After so many steps of these rows' scripts. Each script opens with a KEEP that steps onto the first word."""
    places = (scripts < WRITE).cumsum(1) - 1 + MARGIN
    giving = np.maximum.accumulate(np.where(scripts == DELETE, 0, np.arange(scripts.shape[1])), 1)

    def given(at: np.ndarray) -> np.ndarray:
        return np.where(scripts[rows, at] == KEEP, sources[rows, places[rows, at] - 1], writable[scripts[rows, at]])

    latest = giving[rows, steps]
    traits = {name: sources[rows, places[rows, steps] + offset] for name, offset in AROUND.items()}
    traits |= {"last_action": scripts[rows, steps], "earlier_action": scripts[rows, (steps - 1).clip(0)]}
    traits |= {"last_word": given(latest), "earlier_word": given(giving[rows, (latest - 1).clip(0)])}
    return {name: column[:, None] for name, column in traits.items()}


def with_actions(situations: Situations, actions: np.ndarray, writable: np.ndarray) -> Situations:
    """Add some actions for each step, and the words that they would give."""
    return situations | {"action": actions, "word": np.where(actions == KEEP, situations["here"], writable[actions])}


def keys_of(situations: Situations, traits: str) -> np.ndarray:
    """A key for these traits, named with spaces between."""
    keys = _first_key(traits)
    for name in traits.split():
        keys = ((keys ^ keys >> 29) + situations[name].view(np.uint64)) * MIX
    return (keys >> 32).astype(np.uint32)


@cache
def _first_key(traits: str) -> np.ndarray:
    return numbered([traits]).view(np.uint64)
