"""Pauses, as a method should see them and as a deletion should leave them."""

from collections.abc import Callable

from retone.text.edits import changes
from retone.text.sentences import CLAUSE_MARKS, STOPS
from retone.text.tokens import Tokens, Words

_PAUSES = STOPS | {",", ";", ":"}
_OPENERS, _CLOSERS = frozenset("([【"), frozenset(")]】")


def dashes_as_commas(line: str, tokens: Tokens, is_marker: Callable[[str], bool]) -> Tokens:
    """A model takes a dash for a word to replace, which is right only if it marks a style. Its look stays."""

    def is_dash(word: str, start: int, end: int) -> bool:
        return word == "—" or (word in "-–" and (end - start > 1 or line[start - 1 : end + 1] == f" {word} "))

    words = ["," if is_dash(word, *span) and not is_marker(word) else word for word, span in zip(*tokens, strict=True)]
    return Tokens(words, tokens.spans)


def without_new_stop(clause: Words, rewrite: Words) -> Words:
    """The rewrite of a clause must not end the sentence that goes on after it."""
    if clause[-1] in STOPS or STOPS.isdisjoint(rewrite[-1:]):
        return rewrite
    return rewrite[:-1] + [mark for mark in clause[-1:] if mark in CLAUSE_MARKS]


def with_one_stop(source: Words, rewrite: Words) -> Words:
    """A model that has learnt to add a final stop can add it to another, as in "tomorrow!."."""
    is_doubled = len(rewrite) > 1 and STOPS.issuperset(rewrite[-2:]) and not STOPS.issuperset(source[-2:])
    return rewrite[:-1] if is_doubled else rewrite


def drop_stray_marks(source: Words, rewrite: Words) -> Words:
    """Where a deletion brings two marks together, as in "Bob:, go" and "go,.", the comma goes, or else the second."""
    stray = set()
    for _, _, at, end in changes(source, rewrite):
        if at == end < len(rewrite):
            left, right = rewrite[at - 1] if at else "(", rewrite[at]
            if left == "," and right in _PAUSES | _CLOSERS:
                stray.add(at - 1)
            elif right in _PAUSES and left in _PAUSES | _OPENERS:
                stray.add(at)
    return [word for at, word in enumerate(rewrite) if at not in stray]
