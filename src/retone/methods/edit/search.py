"""Beam search over scripts, for a whole batch at once. It runs on the exported graphs or on the torch ones."""

from typing import NamedTuple

import numpy as np

from retone.methods.edit.graphs import Graphs
from retone.methods.edit.reading import Reading
from retone.methods.edit.script import DELETE, KEEP, WRITE


class Effort(NamedTuple):
    beam: int
    reach: float  # Scripts that score this much below their sentence's best are dropped.
    worth: np.ndarray  # A script's score is its tally times this.


class Found(NamedTuple):
    row: int
    script: list[int]
    tally: list[float]  # Its log-probability, and its numbers of words deleted, words written and edits.


def best_of_each(owners: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The indices of each owner's highest scores."""
    order = np.lexsort((-scores, owners))
    return order[np.arange(len(order)) - np.searchsorted(owners[order], owners[order]) < count]


def wish_to_edit(graphs: Graphs, reading: Reading) -> np.ndarray:
    """For each sentence, minus the log-probability of the script that keeps every word."""
    places, starts, lengths, _ = reading
    wishes, rows = np.zeros(len(starts)), np.arange(len(starts))
    hidden = cell = np.zeros((len(rows), places.shape[1]), np.float32)
    for at in range(lengths.max() + 1):
        going = lengths[rows] >= at
        rows, hidden, cell = rows[going], hidden[going], cell[going]
        kinds, _, hidden, cell = graphs("step", places[starts[rows] + at], np.full(len(rows), KEEP), hidden, cell)
        wishes[rows] -= kinds[:, KEEP]
    return wishes


def search(graphs: Graphs, reading: Reading, rows: np.ndarray, effort: Effort) -> list[Found]:
    """The best scripts, at least one, for each of these sentences of a reading."""
    places, starts, lengths, deletable = reading
    batch, worth = len(rows), effort.worth
    at = np.zeros(batch, np.int64)
    tallies = np.zeros((batch, 4))
    scripts = np.full((batch, 1), KEEP)
    hidden = cell = np.zeros((batch, places.shape[1]), np.float32)
    best_finished = np.full(len(starts), -np.inf)
    found: list[Found] = []
    while len(rows):
        previous = scripts[:, -1]
        kinds, thoughts, hidden, cell = graphs("step", places[starts[rows] + at], previous, hidden, cell)
        options = np.repeat(tallies[:, None], 3, 1)  # [scripts, kind of action, tally]
        options[:, :, 0] += kinds
        options[:, [DELETE, WRITE], [DELETE, WRITE]] += 1
        options[previous == KEEP, DELETE:, -1] += 1
        scores = options @ worth
        scores[~deletable[rows, at], DELETE] = -np.inf
        scores[tallies[:, WRITE] > 2 * lengths[rows] + 8, WRITE] = -np.inf  # Every walk must end.

        leaders = best_finished.copy()
        np.maximum.at(leaders, rows, scores[:, :WRITE].max(1))
        parents, actions = np.nonzero(scores >= leaders[rows, None] - effort.reach)
        tallies = options[parents, actions]
        if (writing := actions == WRITE).any():
            chances, words = (array[:, : effort.beam] for array in graphs("write", thoughts[parents[writing]]))
            written = tallies[writing].repeat(words.shape[1], 0)
            written[:, 0] += chances.ravel()
            tallies = np.concatenate([tallies[~writing], written])
            parents = np.append(parents[~writing], parents[writing].repeat(words.shape[1]))
            actions = np.append(actions[~writing], WRITE + words.ravel())

        scores, owners = tallies @ worth, rows[parents]
        np.maximum.at(leaders, owners, scores)
        kept = best_of_each(owners, scores, effort.beam)
        kept = kept[scores[kept] >= leaders[owners[kept]] - effort.reach]
        parents, actions, tallies, rows = parents[kept], actions[kept], tallies[kept], owners[kept]
        scripts = np.column_stack([scripts[parents], actions])
        at = at[parents] + (actions < WRITE)

        if (ended := at > lengths[rows]).any():
            np.maximum.at(best_finished, rows[ended], scores[kept][ended])
            found += map(Found, rows[ended].tolist(), scripts[ended, 1:].tolist(), tallies[ended].tolist(), strict=True)
            parents, rows, at, tallies, scripts = (array[~ended] for array in (parents, rows, at, tallies, scripts))
        hidden, cell = hidden[parents], cell[parents]
    return found
