"""Chinese characters: the two scripts, and grouping characters into words."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby

import opencc
import regex

HAN = regex.compile(r"\p{Han}")


@cache
def _converter(config: str) -> opencc.OpenCC:
    return opencc.OpenCC(config)


def is_han(word: str) -> bool:
    return word >= "\u2e80" and HAN.match(word) is not None


@cache
def simplified(character: str) -> str:
    return _converter("t2s").convert(character)


def traditional(text: str) -> str:
    """Convert by phrase, since 面 is 麵 in "noodles" and 面 in "face"."""
    return _converter("s2tw").convert(text)


@cache
def _script_vote(character: str) -> int:
    return (simplified(character) != character) - (traditional(character) != character)


def is_traditional(text: str) -> bool:
    return sum(map(_script_vote, HAN.findall(text))) > 0


def group(words: Sequence[str]) -> list[str]:
    """Join runs of characters into dictionary words, and leave other words alone."""
    if all(map(str.isascii, words)):
        return list(words)
    import rjieba  # Loads a large dictionary.

    grouped: list[str] = []
    for han, members in groupby(words, is_han):
        run = list(members)
        grouped += rjieba.cut("".join(run), False) if han else run
    return grouped


def part_of_speech(word: str) -> str:
    """The first letter of the dictionary's tag, such as "n" for a noun. Empty for a word that is not Chinese."""
    if not is_han(word):
        return ""
    import rjieba

    return rjieba.tag(word)[-1][1][:1]


def ungroup(words: Iterable[str]) -> list[str]:
    return [part for word in words for part in (word if is_han(word) else [word])]
