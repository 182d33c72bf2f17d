"""Beam search over scripts, for a whole batch at once. It runs on the exported graphs or on the torch ones."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from retone.methods.edit.student.graphs import Graphs
from retone.methods.edit.student.reading import Reading
from retone.methods.edit.student.script import DELETE, KEEP, WRITE


class Views(NamedTuple):
    """The student's, at some steps."""

    kinds: np.ndarray  # [steps, 3]: the log-probability of each kind of action.
    chances: np.ndarray  # [steps, words]: that of each word if one is written, the likeliest first.
    words: np.ndarray


Adviser = Callable[[Views, np.ndarray, np.ndarray], Views]  # Amends the student's views, given the rows and scripts.


class Tally(NamedTuple):
    """What is added up along a script, or what each of those is worth. The counts stand at their kinds of action."""

    likelihood: float = 1.0  # The log-probability.
    deleted: float = 0.0
    written: float = 0.0  # Up to PHRASE in a row, or a reward for writing would pay for reciting set phrases forever.
    edits: float = 0.0


LIKELIHOOD, EDITS = 0, 3
PHRASE = 3


class Effort(NamedTuple):
    beam: int
    reach: float  # Scripts that score this much below their sentence's best are dropped.
    worth: Tally  # A script's score is its tally times this.


class Found(NamedTuple):
    row: int
    script: list[int]
    tally: Tally


def best_of_each(owners: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The indices of each owner's highest scores."""
    order = np.lexsort((-scores, owners))
    return order[np.arange(len(order)) - np.searchsorted(owners[order], owners[order]) < count]


def walk(graphs: Graphs, reading: Reading, scripts: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Follow scripts that are padded with -1. Before each step: the rows, and the student's kinds and thoughts."""
    rows, at, previous = np.arange(len(scripts)), reading.starts, np.full(len(scripts), KEEP)
    hidden = cell = np.zeros((len(rows), reading.places.shape[1]), np.float32)
    for actions in scripts.T:
        going = actions[rows] >= 0
        rows, hidden, cell = rows[going], hidden[going], cell[going]
        kinds, thoughts, hidden, cell = graphs("step", reading.places[at[rows]], previous[rows], hidden, cell)
        yield rows, kinds, thoughts
        at, previous = at + (actions < WRITE), actions


def wish_to_edit(graphs: Graphs, reading: Reading) -> np.ndarray:
    """For each sentence, minus the log-probability of the script that keeps every word."""
    wishes = np.zeros(len(reading.starts))
    scripts = np.where(np.arange(reading.lengths.max() + 1) <= reading.lengths[:, None], KEEP, -1)
    for rows, kinds, _ in walk(graphs, reading, scripts):
        wishes[rows] -= kinds[:, KEEP]
    return wishes


def search(
    graphs: Graphs, reading: Reading, rows: np.ndarray, effort: Effort, adviser: Adviser | None = None
) -> list[Found]:
    """The best scripts, at least one, for each of these sentences of a reading."""
    places, starts, lengths, deletable = reading
    batch, worth = len(rows), np.array(effort.worth)
    at = np.zeros(batch, np.int64)
    tallies = np.zeros((batch, len(worth)))
    scripts = np.full((batch, 1), KEEP)
    hidden = cell = np.zeros((batch, places.shape[1]), np.float32)
    best_finished = np.full(len(starts), -np.inf)
    found: list[Found] = []
    while len(rows):
        previous = scripts[:, -1]
        kinds, thoughts, hidden, cell = graphs("step", places[starts[rows] + at], previous, hidden, cell)
        if advice := adviser and adviser(Views(kinds, *graphs("write", thoughts)), rows, scripts):
            kinds = advice.kinds
        options = np.repeat(tallies[:, None], 3, 1)  # [scripts, kind of action, tally]
        options[:, :, LIKELIHOOD] += kinds
        options[:, DELETE, DELETE] += 1
        options[:, WRITE, WRITE] += (scripts[:, -PHRASE:] < WRITE).any(1)
        options[previous == KEEP, DELETE:, EDITS] += 1
        scores = options @ worth
        scores[~deletable[rows, at], DELETE] = -np.inf
        scores[scripts.shape[1] - at > 2 * lengths[rows] + 9, WRITE] = -np.inf  # Every walk must end.

        leaders = best_finished.copy()
        np.maximum.at(leaders, rows, scores[:, :WRITE].max(1))
        parents, actions = np.nonzero(scores >= leaders[rows, None] - effort.reach)
        tallies = options[parents, actions]
        if (writing := actions == WRITE).any():
            writers = parents[writing]
            best = [array[writers] for array in advice[1:]] if advice else graphs("write", thoughts[writers])
            chances, words = (array[:, : effort.beam] for array in best)
            written = tallies[writing].repeat(words.shape[1], 0)
            written[:, LIKELIHOOD] += chances.ravel()
            tallies = np.concatenate([tallies[~writing], written])
            parents = np.append(parents[~writing], writers.repeat(words.shape[1]))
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
            totals = map(Tally._make, tallies[ended].tolist())
            found += map(Found, rows[ended].tolist(), scripts[ended, 1:].tolist(), totals, strict=True)
            parents, rows, at, tallies, scripts = (array[~ended] for array in (parents, rows, at, tallies, scripts))
        hidden, cell = hidden[parents], cell[parents]
    return found
