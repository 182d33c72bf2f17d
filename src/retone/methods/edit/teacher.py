"""Make pairs by search: swap or negate the strongest marker that is left, until the critic finds none.

The critic is fast enough to see every draft. The jury then picks among the few best.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from retone.methods.base import Sentence
from retone.methods.edit.critic import WEAK
from retone.methods.edit.editor import Editor
from retone.methods.edit.grammar import fix_articles, follow_lost_negation
from retone.methods.edit.jury import Entry, Jury, Lesson
from retone.methods.edit.negation import Phrase
from retone.methods.edit.phrases import Swaps
from retone.methods.edit.reading import read
from retone.methods.edit.search import Effort, best_of_each, search
from retone.text import chinese
from retone.text.tokens import Words, is_lexical

BEAM, ROUNDS, FINALISTS = 2, 4, 6
SWAP, FIT, STYLE, RESIDUE, EDIT = 0.8, 0.7, 1.5, 7.0, 0.5  # The weights of a draft's score.
DELETION, NEGATION = -5.0, -3.0  # The log-probabilities given to dropping a word, and to a change of negation.
ENOUGH = 3.0  # A margin beyond which more style earns little.
CREDIT = 0.25  # How much the jury heeds the swaps' probabilities.
OWN_EFFORT, OWN_CREDIT = Effort(6, 7.0, np.array([1, 0, 0, 1.5])), 0.25  # Likewise for the student as a teacher.
LONGEST, REACH = 5, 3  # In words or Chinese characters: the longest phrase, and how far a negation may stand off.
INSIDE, OPENS, SETTLED = 0, 1, 2  # A character may be inside a Chinese word. A settled word is not touched again.


class Draft(NamedTuple):
    words: Words
    states: tuple[int, ...]  # One for each word, and a settled one for the end.
    cost: float = 0.0  # Of the swaps made.
    edits: int = 0


@dataclass
class Teacher:
    jury: Jury
    swaps: dict[tuple[int, int], Swaps]
    negations: dict[Phrase, list[Phrase]]

    def __call__(
        self, sentences: list[Words], source: int, target: int, rng: np.random.Generator
    ) -> list[Lesson | None]:
        drafts, owners, scores = self._search(sentences, source, target)
        finalists = best_of_each(owners, scores, FINALISTS).tolist()
        entries = []
        for at in finalists:
            old, draft = sentences[owners[at]], drafts[at]
            words = fix_articles(old, follow_lost_negation(old, draft.words))
            entries.append(Entry(owners[at], words, CREDIT * draft.cost))
        return self.jury.choose(sentences, entries, source, target, rng)

    def _search(self, sentences: list[Words], source: int, target: int) -> tuple[list[Draft], np.ndarray, np.ndarray]:
        """Every draft that was tried, with its sentence and its score."""
        critic = self.jury.critic
        original_fit = critic.review(sentences, source, target, fit_to_source=True).fit
        drafts, owners = list(map(_first_draft, sentences)), np.arange(len(sentences))
        tried, all_owners, all_scores = [], [], []
        for round_ in range(ROUNDS + 1):
            opinion = critic.review([draft.words for draft in drafts], source, target)
            # A negated marker is still there, but has been seen to.
            open_ = np.fromiter(chain.from_iterable(draft.states for draft in drafts), np.int8) != SETTLED
            evidence = np.where(open_, opinion.evidence, -1)
            residue = np.add.reduceat((opinion.evidence - WEAK).clip(0) * np.where(open_, 1, 0.2), opinion.starts)
            cost, edits = np.array([draft[2:] for draft in drafts]).T
            scores = SWAP * cost + FIT * (opinion.fit - original_fit[owners]).clip(max=edits) - EDIT * edits
            scores -= STYLE * np.logaddexp(0, ENOUGH - opinion.margin) + RESIDUE * residue
            tried += drafts
            all_owners.append(owners)
            all_scores.append(np.where(edits > 0, scores, -np.inf))
            followers: dict[tuple[int, tuple[str, ...]], Draft] = {}
            for at in best_of_each(owners, scores, BEAM).tolist() if round_ < ROUNDS else ():
                draft = drafts[at]
                left = evidence[opinion.starts[at] :][: len(draft.words)]
                if not draft.edits or left.max(initial=0) > WEAK or opinion.margin[at] < ENOUGH / 2:
                    for follower in self._followers(draft, left, self.swaps[source, target]):
                        key = int(owners[at]), tuple(follower.words)
                        if key not in followers or follower.cost > followers[key].cost:
                            followers[key] = follower
            if not followers:
                break
            drafts, owners = list(followers.values()), np.array([owner for owner, _ in followers])
        return tried, np.concatenate(all_owners), np.concatenate(all_scores)

    def _followers(self, draft: Draft, evidence: np.ndarray, swaps: Swaps) -> Iterator[Draft]:
        """Every way to replace, drop or negate a phrase around the strongest marker."""
        words, states = draft.words, draft.states
        if evidence.max(initial=0) < WEAK / 2:
            return
        marker = len(words) - 1 - int(evidence[::-1].argmax())  # Of a compound, the head.
        first = next(at for at in range(marker, -1, -1) if states[at] != INSIDE or at == 0)
        last = next(at for at in range(marker + 1, len(states)) if states[at] != INSIDE)

        def changed(start: int, end: int, phrase: Phrase, cost: float) -> Draft:
            after = [SETTLED if first <= at < last else state for at, state in enumerate(states[end:], end)]
            settled = (*states[:start], *[SETTLED] * len(phrase), *after)
            return Draft([*words[:start], *phrase, *words[end:]], settled, draft.cost + cost, draft.edits + 1)

        for start in range(max(marker - LONGEST + 1, 0), marker + 1):
            for end in range(start, min(start + LONGEST, len(words)) + 1):
                old = tuple(words[start:end])
                if SETTLED in states[start:end]:
                    break
                if end > first - REACH if old else start == first:
                    yield from (changed(start, end, new, NEGATION) for new in self.negations.get(old, ()))
                if end > marker and INSIDE not in (states[start], states[end]):
                    # A word that is already there would only be said twice.
                    near = {*words[max(start - 3, 0) : start], *words[end : end + 3]}
                    for new, cost in swaps.get(old, ()):
                        yield changed(start, end, new, cost - 6 * (len(near.intersection(new)) / len(new) > 0.6))
                    if states[start:end].count(OPENS) <= 2 and len(old) < len(words) - 1:
                        yield changed(start, end, (), DELETION * (1 + (evidence[start:end] < WEAK / 2).sum() / 2))


def _first_draft(words: Words) -> Draft:
    groups = (chinese.ungroup([group]) for group in chinese.group(words))
    states = [
        (INSIDE if at else OPENS) if is_lexical(word) else SETTLED for group in groups for at, word in enumerate(group)
    ]
    return Draft(words, (*states, SETTLED))


def self_teach(
    editor: Editor, jury: Jury, sentences: list[Words], source: int, target: int, rng: np.random.Generator
) -> list[Lesson | None]:
    """The student as its own teacher: it searches widely, and the jury picks."""
    if target not in editor.tastes:
        return [None] * len(sentences)
    reading = read(editor.graphs, editor.pieces, [Sentence(words, source) for words in sentences], target)
    entries = [
        Entry(found.row, editor.written(sentences[found.row], found), OWN_CREDIT * found.tally[0])
        for found in search(editor.graphs, reading, np.arange(len(sentences)), OWN_EFFORT)
    ]
    entries = [entry._replace(words=follow_lost_negation(sentences[entry.owner], entry.words)) for entry in entries]
    return jury.choose(sentences, entries, source, target, rng)
