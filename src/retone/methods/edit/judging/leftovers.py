"""Words that a rewrite left in the old style, which the critic alone would let pass. English only."""

from collections.abc import Iterator, Sequence

import numpy as np

from retone.methods.base import Sentence
from retone.methods.edit.judging.critic import ORDER, WEAK, Critic, Opinion
from retone.text.names import DEGREES
from retone.text.ngrams import Ngrams
from retone.text.sentences import CLAUSE_MARKS
from retone.text.tokens import Words

TELLING = 6  # How many times as common in one style the end of a list must be to mark it.
UNFAMILIAR = 1e-5  # The critic knows little of a word that makes up less of the corpus.
_LINKS = frozenset("is are was were feel feels felt look looks looked seem seems seemed".split())  # noqa: SIM905
_JOINS = frozenset({"and", ","})
_PASSED = DEGREES | _JOINS | {"always"}


def half_flipped(critic: Critic, sources: Sequence[Sentence], rewrites: Sequence[Words], target: int) -> np.ndarray:
    """Which rewrites are like "rude and kind": "kind" alone marks little, but "and kind." marks much."""
    found = np.zeros(len(rewrites), bool)
    ends = [
        (row, old.style, [*words[at : at + ORDER], "."][:ORDER])
        for row, (old, words) in enumerate(zip(sources, rewrites, strict=True))
        for at in range(1, len(words) - 1)
        if words[at] == "and" and words[at - 1] not in old.words
        if CLAUSE_MARKS.issuperset(words[at + 2 : at + ORDER])
    ]
    if ends:
        rows, styles, phrases = zip(*ends, strict=True)
        ngrams = Ngrams.of(phrases, ORDER)
        rates = critic.rates_of(ngrams.keys[-1, ngrams.starts + ORDER - 1])
        found[np.array(rows)[rates[np.arange(len(rows)), styles] > TELLING * rates[:, target]]] = True
    return found


def keeps_a_verdict(
    critic: Critic, sources: Sequence[Sentence], rewrites: Sequence[Words], opinion: Opinion
) -> np.ndarray:
    """Which rewrites are like "the boots are supple and ugly".

    Between opposite styles, what a thing is said to be is mostly a verdict. So there a faint marker is no mere
    topic, and an unfamiliar word is likely to have the old style.
    """
    found = np.zeros(len(rewrites), bool)
    if critic.denied is None:
        return found
    kept = [
        (row, at, words[at])
        for row, (old, words) in enumerate(zip(sources, rewrites, strict=True))
        for at in _predicates(words)
        if words[at] in old.words and words[at] not in old.names
    ]
    if kept:
        rows, places, words = map(list, zip(*kept, strict=True))
        least = np.where(critic.rates(words).mean(1) < UNFAMILIAR, -WEAK / 2, WEAK)
        found[np.array(rows)[opinion.evidence[opinion.starts[rows] + places] > least]] = True
    return found


def _predicates(words: Words) -> Iterator[int]:
    """The places of single words that follow a linking verb, alone or in a list."""
    awaited = False
    for at, word in enumerate(words):
        if word in _LINKS:
            awaited = True
        elif awaited and word not in _PASSED:
            following = words[at + 1] if at + 1 < len(words) else "."
            awaited = following in _JOINS
            if word.isalpha() and (awaited or following in CLAUSE_MARKS):
                yield at
