"""The Chinese words that must go when an edit takes a negation out of their clause, or puts one in."""

import re
from collections.abc import Iterable
from itertools import takewhile

from retone.text.edits import changes
from retone.text.tokens import Words

_NEGATION = re.compile("不(?!错)|[没未]|(?<![特区差分类级])别")
_LEANING = re.compile("根本|压根儿?|千万|丝毫|一点儿?[都也]|(?<=再)也$|并$")  # Before a negation that has gone.
_CLASHING = re.compile("(?<![没所还只拥含])有$")  # Before a new one, as in 有不卡顿.
# After a new 没, which takes neither 了 nor a count.
_DONE = re.compile("了(?:好?[几一二两三四五六七八九十半]+[个次天只块]?|[很好]多|不少)?$")


def follow_chinese_negation(source: Words, rewrite: Words) -> Words:
    # One character for each word, so that places in the text are places in the list.
    old, new = ("".join(word if len(word) == 1 else "x" for word in words) for words in (source, rewrite))
    dropped: set[int] = set()
    for start, end, new_start, new_end in changes(source, rewrite):
        first = new_start - _clause_length(reversed(new[:new_start]))
        last = new_end + _clause_length(new[new_end:])
        had, gained = _NEGATION.search(old, start, end), _NEGATION.match(new, new_start)
        if had and not _NEGATION.search(new, first, last):
            dropped.update(at for found in _LEANING.finditer(new, first, new_start) for at in range(*found.span()))
        elif gained and new_end > new_start and not had:
            if clash := _CLASHING.search(new, first, new_start):
                dropped.update(range(*clash.span()))
            if gained[0] == "没" and (done := _DONE.search(new, new_end, last)):
                dropped.update(range(*done.span()))
    return [word for at, word in enumerate(rewrite) if at not in dropped]


def _clause_length(characters: Iterable[str]) -> int:
    return len(list(takewhile(str.isalpha, characters)))
