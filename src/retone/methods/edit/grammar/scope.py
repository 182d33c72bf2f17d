"""Which word a negation bears on: the next one, past any small words such as "very"."""

from functools import cache

import numpy as np

from retone.methods.edit.grammar.mending import NOT
from retone.text import chinese
from retone.text.ngrams import Ngrams

NEGATORS = frozenset(["not", NOT, "no", "never", "without", "nothing", *"不没无未"])
_ENGLISH_SMALL = "a an the any all at as be been even ever had has have overly really so that too very"
SMALL = frozenset([*_ENGLISH_SMALL.split(), *"很太是怎么什那特别有会够算任何一点再毫从并也能"])
OTHER, SMALL_WORD, NEGATOR = 0, 1, 2
REACH = 3


def role(units: list[str]) -> int:
    """Of a word, given as its Chinese characters or whole."""
    if not all(unit in NEGATORS or unit in SMALL for unit in units):
        return OTHER
    return SMALL_WORD if NEGATORS.isdisjoint(units) else NEGATOR


def word_roles(words: list[str]) -> np.ndarray:
    return np.array([role(chinese.ungroup([word])) for word in words])


def roles_of(ngrams: Ngrams) -> np.ndarray:
    """The role at each place of some sentences."""
    keys, roles = _known_roles()
    at = np.searchsorted(keys, ngrams.keys[0]) % len(keys)
    return np.where(keys[at] == ngrams.keys[0], roles[at], OTHER)


@cache
def _known_roles() -> tuple[np.ndarray, np.ndarray]:
    words = list(NEGATORS | SMALL)
    keys = Ngrams.of([words], 1).keys[0, :-1]
    return np.sort(keys), word_roles(words)[keys.argsort()]


def negated(roles: np.ndarray) -> np.ndarray:
    """For a row of words with boundaries between its sentences: which are in a negation's scope."""
    scope = np.roll(roles == NEGATOR, 1)
    for _ in range(REACH):
        scope |= np.roll(scope & (roles == SMALL_WORD), 1)
    return scope


def leading_to(heads: np.ndarray, roles: np.ndarray) -> np.ndarray:
    """The negators and small words that stand before these words."""
    found = np.zeros_like(heads)
    for _ in range(REACH + 1):
        found = np.roll(found | heads, -1) & (roles != OTHER)
    return found
