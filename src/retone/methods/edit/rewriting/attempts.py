"""The searches for one batch of sentences: a narrow one, then wider ones where its best proposal falls short."""

import math
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from retone.methods.base import Search, Sentence
from retone.methods.edit.judging.critic import words_and_styles
from retone.methods.edit.rewriting.appraisal import Appraiser, Proposal
from retone.methods.edit.rewriting.confidence import UNWARRANTED, warrant
from retone.methods.edit.rewriting.need import trusted_warrant
from retone.methods.edit.rewriting.retries import PROMISE, SPARING, Retry, bold, mild
from retone.methods.edit.student.reading import read
from retone.methods.edit.student.search import Effort, search, wish_to_edit

if TYPE_CHECKING:
    from retone.methods.edit.rewriting.editor import Editor


def propose(editor: Editor, sentences: list[Sentence], target: int, options: Search) -> list[list[Proposal]]:
    """A sentence whose markers warrant less than the floor is not even read."""
    taste, warranted = editor.tastes[target], np.ones(len(sentences))
    if not (taste.paired or editor.trusting):
        warranted = warrant(editor.critic.review(*words_and_styles(sentences), target), taste.trust)
    hopeful = warranted >= options.floor
    chosen = list(compress(sentences, hopeful))
    found = iter(Attempts(editor, chosen, target, options).run(warranted[hopeful]) if chosen else ())
    return [next(found) if is_hopeful else [] for is_hopeful in hopeful]


class Attempts:
    def __init__(self, editor: Editor, sentences: list[Sentence], target: int, options: Search) -> None:
        self.editor, self.options = editor, options
        self.taste = editor.tastes[target].at(options.strength)
        self.reading = read(editor.graphs, editor.pieces, sentences, target)
        self.appraise = Appraiser(editor, sentences, target, self.taste)
        book = editor.phrasebooks.get(target)
        self.adviser = book.adviser([s.words for s in sentences]) if book else None
        self.proposals: list[list[Proposal]] = [[] for _ in sentences]
        self.tried: set[tuple[int, ...]] = set()

    def run(self, warranted: np.ndarray) -> list[list[Proposal]]:
        """`warranted` is the most confidence that each sentence's rewrites can earn. A trusted student has a say."""
        taste = self.taste
        if self.editor.trusting:
            warranted = trusted_warrant(self.appraise.before, self._wishes)
        hopeful = np.flatnonzero(warranted >= self.options.floor).tolist()
        self._attempt(hopeful, self.options.beam or taste.beam, taste.reach, 0.0, warranted)
        if taste.paired:
            self._retry(SPARING, warranted)
        else:
            promises = np.array([found[0].promise if found else 0 for found in self.proposals])
            self._retry(mild(taste), np.where(promises >= PROMISE * taste.trust, warranted, UNWARRANTED))
            self._retry(bold(taste), np.full_like(warranted, UNWARRANTED))
        return self.proposals

    def _wishes(self, rows: np.ndarray) -> np.ndarray:
        return wish_to_edit(self.editor.graphs, self.reading.only(rows))

    def _retry(self, retry: Retry, most: np.ndarray) -> None:
        """What it finds earns no more confidence than `most`, so it is spared where that would not do."""
        if self.options.beam == 1:
            return
        bests = ((row, found[0]) for row, found in enumerate(self.proposals) if found)
        short = [
            row
            for row, best in bests
            if retry.is_needed(best.margin, best.residue, best.fit)
            if best.confidence < most[row] and self.options.floor <= most[row]
        ]
        beam = max(self.options.beam or 0, retry.beam)
        self._attempt(short, beam, retry.reach, retry.urge * self.taste.style**0.5, most)

    def _attempt(self, rows: list[int], beam: int, reach: float, urge: float, most: np.ndarray) -> None:
        if (alternatives := self.options.alternatives) > 1:
            beam, reach = max(beam, 2 * alternatives), reach + 2 * math.log(alternatives)
        effort = Effort(beam, reach, self.taste.worth(urge))
        found = search(self.editor.graphs, self.reading, np.array(rows, np.int64), effort, self.adviser)
        if not (found := [item for item in found if (item.row, *item.script) not in self.tried]):
            return
        self.tried.update((item.row, *item.script) for item in found)
        for item, proposal in zip(found, self.appraise(found, most), strict=True):
            self.proposals[item.row].append(proposal)
        for row in rows:
            self.proposals[row] = _distinct(self.proposals[row])


def _distinct(proposals: list[Proposal]) -> list[Proposal]:
    """The best first, and each wording once."""
    best: dict[tuple[str, ...], Proposal] = {}
    for proposal in sorted(proposals, key=lambda proposal: -proposal.score):
        best.setdefault(tuple(proposal.words), proposal)
    return list(best.values())
