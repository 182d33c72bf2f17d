"""Beam search over scripts, for a whole batch at once. It runs on the exported graphs or on the torch ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from retone.methods.edit.script import DELETE, KEEP, WRITE

Graphs = Callable[..., list[np.ndarray]]  # (name, *inputs) -> outputs


@dataclass(frozen=True)
class Urges:
    """What is added to the student's log-probabilities."""

    edit: float = 0.0  # For starting an edit.
    write: float = 0.0  # For each word written.


class Found(NamedTuple):
    row: int
    script: list[int]
    score: float  # With the urges.
    likelihood: float  # Without them.


def search(
    graphs: Graphs,
    places: np.ndarray,
    deletable: np.ndarray,
    lengths: np.ndarray,
    beam: int,
    urges: Urges,
    reach: float,
) -> list[Found]:
    """The best scripts for each row of `places`. Those more than `reach` behind their row's best are dropped.

    `deletable` is [batch, words + 1], and is False for protected words and at the end.
    """
    batch = len(places)
    rows, at = np.arange(batch), np.zeros(batch, np.int64)
    totals = np.zeros((batch, 2))  # Score and likelihood.
    scripts = np.full((batch, 1), KEEP)
    hidden = cell = np.zeros((batch, places.shape[2]), np.float32)
    best_finished = np.full(batch, -np.inf)
    found: list[Found] = []
    while len(rows):
        previous = scripts[:, -1]
        kinds, thoughts, hidden, cell = graphs("step", places[rows, at], previous, hidden, cell)
        gains = (
            kinds + np.array([0, 0, urges.write]) + np.outer(previous == KEEP, [0, urges.edit, urges.edit])
        )
        gains[~deletable[rows, at] | (previous >= WRITE), DELETE] = -np.inf
        gains[scripts.shape[1] - at > 2 * lengths[rows] + 8, WRITE] = -np.inf  # Every walk must end.
        scores = totals[:, :1] + gains

        leaders = best_finished.copy()
        np.maximum.at(leaders, rows, scores[:, :WRITE].max(1))
        floor = leaders[rows] - reach
        parents, actions = np.nonzero(scores[:, :WRITE] >= floor[:, None])
        steps = np.stack([gains[parents, actions], kinds[parents, actions]], 1)
        if len(writers := np.flatnonzero(scores[:, WRITE] >= floor)):
            chances, words = (array[:, :beam] for array in graphs("write", thoughts[writers]))
            writers = writers.repeat(words.shape[1])
            written = np.stack([gains[writers, WRITE], kinds[writers, WRITE]], 1) + chances.reshape(-1, 1)
            parents, actions = np.append(parents, writers), np.append(actions, WRITE + words.ravel())
            steps = np.concatenate([steps, written])

        totals, owners = totals[parents] + steps, rows[parents]
        np.maximum.at(leaders, owners, totals[:, 0])
        order = np.lexsort((-totals[:, 0], owners))
        ranks = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
        kept = order[(ranks < beam) & (totals[order, 0] >= leaders[owners[order]] - reach)]
        parents, actions, totals, rows = parents[kept], actions[kept], totals[kept], owners[kept]
        scripts = np.column_stack([scripts[parents], actions])
        at = at[parents] + (actions < WRITE)

        if (ended := at > lengths[rows]).any():
            np.maximum.at(best_finished, rows[ended], totals[ended, 0])
            found += map(Found, rows[ended].tolist(), scripts[ended, 1:].tolist(), *totals[ended].T.tolist())
            parents, rows, at, totals, scripts = (
                array[~ended] for array in (parents, rows, at, totals, scripts)
            )
        hidden, cell = hidden[parents], cell[parents]
    return found
