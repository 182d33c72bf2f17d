"""The small words around a marker, which must often change with it.

The opposite of 太小了 is 很大, not 太大了, and that of "it stinks" is "it is lovely". These are only proposals.
"""

import re
from collections.abc import Iterator

from retone.methods.edit.grammar.scope import NEGATORS
from retone.text import chinese
from retone.text.tokens import Words

_BEFORE = "有一点 有点 有些 越来越 非常 特别 比较 经常 容易 已经 还挺 还算 太 很 挺 蛮 好 超 还 有".split()  # noqa: SIM905
_AFTER = "死了 了点 了些 得很 的很 了 啦".split()  # noqa: SIM905
_CHINESE = [("", ""), ("很", ""), ("太", "了"), ("有点", "")]
_ADVERBS = ["way", "too", "so", "even", "just", "highly", "entirely"]
_LINKS = {"ed": ["was", "were"], "s": ["is"], "": ["are"]}  # By the ending of the verb that an adjective replaced.
FRAME_WORDS = frozenset([*_BEFORE, *_AFTER, *_ADVERBS, "very"]) - {"好"}
_FRAMED = re.compile(r"([太很挺超最真较极特]?)(.+?)(了?)")


def stem(word: str) -> str:
    return unframed(word)[1]


def unframed(word: str) -> tuple[str, ...]:
    """A word's degree, stem and particle, since the dictionary has 很快 and 太好了 as words."""
    return match.groups() if (match := _FRAMED.fullmatch(word)) else ("", word, "")


def frames(words: Words, first: int, last: int, old: Words) -> Iterator[tuple[int, int, Words]]:
    """Wider spans around the new phrase `words[first:last]`, and what each might become. `old` stood there before."""
    found = (_chinese if chinese.is_han(words[last - 1]) else _english)(words, first, last, old)
    return ((start, end, phrase) for start, end, phrase in found if phrase != words[start:end])


def _chinese(words: Words, first: int, last: int, old: Words) -> Iterator[tuple[int, int, Words]]:
    if not all(map(chinese.is_han, words[first:last])) or not NEGATORS.isdisjoint(old):
        return
    first -= first > 0 and words[first - 1] in NEGATORS  # 不错 becomes 不好 by one character.
    before, new, after = "".join(words[:first]), "".join(words[first:last]), "".join(words[last:])
    start = first - len(next(filter(before.endswith, _BEFORE), ""))
    end = last + len(next(filter(after.startswith, _AFTER), ""))
    core = stem(new)
    if start < first or end > last or core != new or len(core) == 1:
        for left, right in _CHINESE[: 2 if core[0] in NEGATORS else None]:
            yield start, end, list(left + core + right)


def _english(words: Words, first: int, last: int, old: Words) -> Iterator[tuple[int, int, Words]]:
    start, new = first, words[first:last]
    while start and words[start - 1] in _ADVERBS:
        start -= 1
    if start < first:
        yield from ((start, last, phrase) for phrase in (new, ["very", *new]))
    elif len(old) == 1 and first and len(new) == 1:
        links = next(links for ending, links in _LINKS.items() if old[0].endswith(ending))
        yield from ((first, last, [link, *new]) for link in links)
