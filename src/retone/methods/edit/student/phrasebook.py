"""Counts remember the many rare phrases of real pairs that a small student cannot.

At each step the student and the counts both suggest actions, and a tiny network, the referee, weighs what they say.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from retone.methods.edit.student.counts import COMMONEST, COMPANY, NONE, Counts
from retone.methods.edit.student.graphs import Graphs, OnnxGraphs
from retone.methods.edit.student.script import DELETE, KEEP, WRITE
from retone.methods.edit.student.search import Adviser, Views
from retone.methods.edit.student.situations import Situations, numbered, numbered_sources, situations_at, with_actions
from retone.text.tokens import Words

OPTIONS = 14  # How many actions the referee weighs.
NEVER = -1e4  # The log-probability of an option that is missing.


@dataclass
class Phrasebook:
    counts: Counts
    words: list[str]  # What the student can write.
    referee: Graphs
    name: str

    @cached_property
    def writable(self) -> np.ndarray:
        return writable(self.words)

    def adviser(self, sentences: Sequence[Words]) -> Adviser:
        return partial(self._amend, numbered_sources(sentences))

    def _amend(self, sources: np.ndarray, views: Views, rows: np.ndarray, scripts: np.ndarray) -> Views:
        steps = np.full(len(rows), scripts.shape[1] - 1)
        situations = situations_at(sources[rows], scripts, self.writable, np.arange(len(rows)), steps)
        actions, evidence = options(self.counts, views, situations, self.writable)
        (chances,) = self.referee(self.name, evidence)
        chances = np.where(actions == NONE, NEVER, chances[:, :-1])
        writing = np.log1p(-np.exp(chances[:, :WRITE]).sum(1, keepdims=True).clip(max=1 - 1e-6))
        order = WRITE + np.argsort(-chances[:, WRITE:], 1, stable=True)
        written, words = np.take_along_axis(chances, order, 1), np.take_along_axis(actions, order, 1)
        return Views(np.hstack([chances[:, :WRITE], writing]), (written - writing).clip(max=0), words - WRITE)

    def save(self, folder: Path) -> None:
        save_file(vars(self.counts), folder / f"{self.name}.safetensors")

    @classmethod
    def load(cls, folder: Path, name: str, words: list[str]) -> Phrasebook:
        return cls(Counts(**load_file(folder / f"{name}.safetensors")), words, OnnxGraphs(folder, [name]), name)


def writable(words: list[str]) -> np.ndarray:
    """The number of the word that each action writes."""
    return np.concatenate([[KEEP, DELETE], numbered(words), [NONE]])


def options(
    counts: Counts, views: Views, situations: Situations, writable: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """[steps, options]: the likeliest actions, KEEP and DELETE first, and [steps, options, signs]: the evidence."""
    own = np.hstack([np.tile([KEEP, DELETE], (len(views.words), 1)), WRITE + views.words])
    own_chances = np.hstack([views.kinds[:, :WRITE], views.kinds[:, WRITE:] + views.chances])
    usual, shares, logs = counts.habits_in(situations)
    steps = len(own)
    votes = np.hstack([np.exp(own_chances), shares.reshape(steps, -1)])
    actions = _most_voted(np.hstack([own, usual.reshape(steps, -1)]), votes)

    is_own = actions[..., None] == own[:, None]
    chances = np.where(is_own.any(2), (is_own * own_chances[:, None]).sum(2), own_chances[:, -1:] - 1).clip(-20)
    shares = np.add.reduce(
        [(actions[..., None] == usual[:, None, :, at]) * shares[:, None, :, at] for at in range(COMMONEST)]
    )
    situations = with_actions(situations, actions, writable)
    last, earlier, word = situations["last_action"], situations["earlier_action"], situations["word"]
    signs = [
        np.where(actions == NONE, NEVER, chances),
        np.exp(chances),
        is_own.any(2),
        *(action == kind for action in (actions, last, earlier) for kind in (KEEP, DELETE)),
        *(word == situations[other] for other in ("behind", "here", "ahead", "last_word", "earlier_word")),
        *(counts.company_in(situations, traits) for traits in COMPANY),
    ]
    by_habit = shares, np.log1p(shares * np.expm1(logs)[:, None]), logs[:, None].repeat(actions.shape[1], 1)
    return actions, np.concatenate([np.stack(np.broadcast_arrays(*signs), 2), *by_habit], 2, dtype=np.float32)


def _most_voted(actions: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Each row's distinct actions: KEEP, DELETE, and the writes with the most votes."""
    order = np.argsort(actions, 1, stable=True)
    actions, votes = np.take_along_axis(actions, order, 1), np.take_along_axis(votes, order, 1)
    first = np.diff(actions, prepend=NONE - 1) > 0
    totals = np.full(actions.shape, -1.0)
    totals[first] = np.add.reduceat(votes.ravel(), np.flatnonzero(first))
    totals[first & (actions < WRITE)] = np.inf
    actions[~first] = NONE
    totals[actions == NONE] = -1
    return np.take_along_axis(actions, np.argsort(-totals, 1, stable=True)[:, :OPTIONS], 1)
