"""The teacher's drafts, and the edits that lead from one to the next."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from retone.methods.edit.grammar.frames import frames
from retone.methods.edit.grammar.negation import Phrase
from retone.methods.edit.judging.critic import WEAK
from retone.methods.edit.study.opposites import Opposites
from retone.methods.edit.study.phrases import Swaps
from retone.text import chinese
from retone.text.edits import changes
from retone.text.tokens import Words, is_lexical

# On the scale of the swaps' log-probabilities: dropping a word, a change of negation, a known opposite, a new frame.
DELETION, NEGATION, OPPOSITE, FRAME = -5.0, -3.5, 0.0, -1.8
LONGEST, REACH = 5, 3  # In words or Chinese characters: the longest phrase, and how far a negation may stand off.
INSIDE, OPENS, SETTLED = 0, 1, 2  # A character may be inside a Chinese word. A settled word is not touched again.


class Draft(NamedTuple):
    words: Words
    states: tuple[int, ...]  # One for each word, and a settled one for the end.
    cost: float = 0.0  # Of the swaps made.
    edits: int = 0


class Moves:
    def __init__(
        self, swaps: dict[tuple[int, int], Swaps], negations: dict[Phrase, list[Phrase]], opposites: Opposites
    ) -> None:
        self.swaps, self.negations = swaps, negations
        self.opposites = {_spelt(word): list(map(_spelt, others)) for word, others in opposites.items()}

    def followers(self, draft: Draft, evidence: np.ndarray, source: int, target: int) -> Iterator[Draft]:
        """Every way to replace, drop or negate a phrase around the strongest marker."""
        words, states, swaps = draft.words, draft.states, self.swaps[source, target]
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
                if end == last and start >= first:
                    yield from (changed(start, end, new, OPPOSITE) for new in self.opposites.get(old, ()))
                if end > marker and INSIDE not in (states[start], states[end]):
                    # A word that is already there would only be said twice.
                    near = {*words[max(start - 3, 0) : start], *words[end : end + 3]}
                    for new, cost in swaps.get(old, ()):
                        yield changed(start, end, new, cost - 6 * (len(near.intersection(new)) / len(new) > 0.6))
                    if states[start:end].count(OPENS) <= 2 and len(old) < len(words) - 1:
                        yield changed(start, end, (), DELETION * (1 + (evidence[start:end] < WEAK / 2).sum() / 2))


def reframed(source: Words, draft: Draft) -> Iterator[Draft]:
    """The draft with other small words around one of its edits."""
    words, states = draft.words, draft.states
    edited = [state == SETTLED and is_lexical(word) for word, state in zip(words, states, strict=False)]
    for change in changes(source, words):
        first = change.new_start
        last = next((at for at in range(first, len(words)) if not edited[at]), len(words))
        for start, end, phrase in frames(words, first, last, source[change.start : change.end]) if last > first else ():
            settled = (*states[:start], *[SETTLED] * len(phrase), *states[end:])
            yield Draft([*words[:start], *phrase, *words[end:]], settled, draft.cost + FRAME, draft.edits)


def first_draft(words: Words) -> Draft:
    groups = map(_spelt, chinese.group(words))
    states = [
        (INSIDE if at else OPENS) if is_lexical(word) else SETTLED for group in groups for at, word in enumerate(group)
    ]
    return Draft(words, (*states, SETTLED))


def _spelt(word: str) -> Phrase:
    return tuple(chinese.ungroup([word]))
