"""The Chinese words that must go with a negation that an edit adds or takes away, and where none can stand."""

import re
from collections.abc import Iterable
from itertools import takewhile

from retone.text.edits import changes
from retone.text.tokens import Words

_NEGATION = re.compile("不(?!错)|[没未]|(?<![特区差分类级])别")
_LEANING = re.compile("根本|压根儿?|千万|丝毫|一点儿?[都也]|(?<=再)也$|并$")  # Before a negation that has gone.
_CLASHING = re.compile("(?:(?<![没所还只拥含])有|刚刚?好?|蛮)$")  # Before a new one, as in 有不卡顿.
# 还 means "quite" before faint praise, and "still" before whatever takes its place.
_STILL = re.compile("还[算挺蛮]?(?=不?$)")
_FAINT_PRAISE = re.compile("还(?:不错|可以|行|好(?![多几用吃看])|[挺蛮算])")
_AGAIN = re.compile("再也不|不[会想]?再")  # "No more" ends in 了, and "again" does not.
# After a new 没, which takes neither 了 nor a count.
_DONE = re.compile("了(?:好?[几一二两三四五六七八九十半]+[个次天只块]?|[很好]多|不少)?$")
# As in 比它不好, 是没有坏的, 已经没有烂 and 房间的没有异味.
_MISPLACED = re.compile(r"(?<![价对无])比(?!较)\w{1,6}?不[^错少]|[是的]没有|(?:就|已经|一直)没|一直不")


def follow_chinese_negation(source: Words, rewrite: Words) -> Words:
    # One character for each word, so that places in the text are places in the list.
    old, new = ("".join(word if len(word) == 1 else "x" for word in words) for words in (source, rewrite))
    dropped: set[int] = set()
    for start, end, new_start, new_end in changes(source, rewrite):
        first = new_start - _clause_length(reversed(new[:new_start]))
        last = new_end + _clause_length(new[new_end:])
        had, gained = _NEGATION.search(old, start, end), _NEGATION.match(new, new_start)
        still = _STILL.search(new, first, new_start)
        if still and _FAINT_PRAISE.match(old, still.start() + start - new_start):
            dropped.update(range(*still.span()))
        if had and not _NEGATION.search(new, first, last):
            dropped.update(at for found in _LEANING.finditer(new, first, new_start) for at in range(*found.span()))
            if last > new_end and new[last - 1] == "了" and _AGAIN.search(old, max(start - 2, 0), end + 1):
                dropped.add(last - 1)
        elif gained and new_end > new_start and not had:
            if clash := _CLASHING.search(new, first, new_start):
                dropped.update(range(*clash.span()))
            if gained[0] == "没" and (done := _DONE.search(new, new_end, last)):
                dropped.update(range(*done.span()))
    return [word for at, word in enumerate(rewrite) if at not in dropped]


def misplaced_negations(words: Words) -> int:
    return len(_MISPLACED.findall("".join(words)))


def _clause_length(characters: Iterable[str]) -> int:
    return len(list(takewhile(str.isalpha, characters)))
