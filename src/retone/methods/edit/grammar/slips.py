"""Faults of a rewrite that language models do not mind, or even like."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from retone.methods.edit.grammar.chinese import misplaced_negations
from retone.methods.edit.grammar.mending import NOT
from retone.text import chinese
from retone.text.edits import changes
from retone.text.sentences import CLAUSE_MARKS
from retone.text.tokens import Words

SLIP = 8.0  # In fit.
_NEGATORS = frozenset({"not", NOT, "never"})
_SUBJECTS = frozenset("i we you he she it they the their our my there".split())  # noqa: SIM905
# As in "he is a that never pays" and "he is rude who never pays".
_LOST_NOUN = re.compile(
    r"\b(?:an?|the|my|y?our|their) (?:[.,;!?]|(?:who|that|of|to|for|with|at|and|but|is|was|are|were) )"
    r"|(?:\bis|\bwas|'s) (?:very )?(?!some|any|one |people )\w+ who "
)


def slip_cost(sources: Sequence[Words], rewrites: Sequence[Words]) -> np.ndarray:
    pairs = zip(sources, rewrites, strict=True)
    return SLIP * np.array([_flaws(new) > _flaws(old) or _flips_twice(old, new) for old, new in pairs])


def _flaws(words: Words) -> int:
    return _echoes(words) + len(_LOST_NOUN.findall(" ".join(words))) + misplaced_negations(words)


def _echoes(words: Words) -> int:
    """How often a word is said twice, close together, as in "rude and rude", but not in "the top of the"."""
    if len(set(words)) == len(words):
        return 0
    units = list(pairwise(words)) if chinese.is_han(words[0]) else words  # Two Chinese characters make a word.
    return sum(unit in units[at + 1 : at + (3 if unit == "the" else 4)] for at, unit in enumerate(units))


def _flips_twice(source: Words, rewrite: Words) -> bool:
    """Whether a new negation undoes a later swap, as in "never had poor service"."""
    if _NEGATORS.isdisjoint(rewrite):
        return False
    for first, second in pairwise(changes(source, rewrite)):
        old, new = source[first.start : first.end], rewrite[first.new_start : first.new_end]
        between, swapped = rewrite[first.new_end : second.new_start], rewrite[second.new_start : second.new_end]
        negates = _NEGATORS.isdisjoint(old) and not _NEGATORS.isdisjoint(new)
        if negates and swapped and _NEGATORS.isdisjoint(swapped) and not _ends_a_clause(between):
            return True
    return False


def _ends_a_clause(words: Words) -> bool:
    joined = any(word == "and" and following in _SUBJECTS for word, following in pairwise(words))
    return joined or "but" in words or not CLAUSE_MARKS.isdisjoint(words)
