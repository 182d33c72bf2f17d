"""How a line is written, so that new words can be written the same way."""

from functools import cached_property

import regex

from retone.text import chinese

_LOOSE = regex.compile(r" (?:[.,!?;:]+|n't|'(?:[stdm]|ve|ll|re))(?= |$)")
_TIGHT = regex.compile(r"\w(?:[,!?;:]+(?= |$)|\.$|'\w)")
_CONTRACTION = regex.compile(r"(?<=\w)(n't|'(?:[sdm]|ve|ll|re))$")
_SPACED_HAN = regex.compile(r"\p{Han} [\p{Han}，。！？]")
# What a row of short clauses, such as 好吃 实惠 推荐, lacks: a space after a lone character or a word that leads on.
_CUT_OFF = regex.compile(r"(?:(?<!\p{Han})\p{Han}|[不没很太是有常较别么]) \p{Han}|\p{Han} [，。！？]")
_HAN_RUN = regex.compile(r"\p{Han}+")
FULL_WIDTH = dict(zip(",.!?;:()", "，。！？；：（）", strict=True)) | {"...": "……"}
_CLOSERS = frozenset([*",.!?;:)]%", "..."])
_OPENERS = frozenset("([$")
QUOTES = frozenset("\"'")


class Conventions:
    def __init__(self, line: str) -> None:
        self.line = line

    @cached_property
    def pretokenized(self) -> bool:
        """Whether punctuation and contractions stand apart, as in "i do n't know ."."""
        loose = len(_LOOSE.findall(self.line))
        return loose > 0 and loose >= len(_TIGHT.findall(_LOOSE.sub("", self.line)))

    @cached_property
    def is_chinese(self) -> bool:
        return not self.line.isascii() and len(chinese.HAN.findall(self.line)) * 3 > len(self.line.split())

    @cached_property
    def segmented(self) -> bool:
        """Whether Chinese words have spaces between them."""
        runs = _HAN_RUN.findall(self.line) if self.is_chinese else []
        spaced = len(_SPACED_HAN.findall(self.line, overlapped=True))
        short = spaced > 0 and spaced >= len(runs) / 2 and sum(map(len, runs)) <= 2.5 * len(runs)
        return short and _CUT_OFF.search(self.line) is not None

    @cached_property
    def traditional(self) -> bool:
        return self.is_chinese and chinese.is_traditional(self.line)

    @cached_property
    def lower_case(self) -> bool:
        return self.line.islower()

    @cached_property
    def full_width(self) -> bool:
        wide = any(mark in self.line for mark in "，。！？")
        return self.is_chinese and (wide or "," not in self.line)

    def spell(self, word: str, opens: bool) -> str:
        """A new word or mark as this line would have it. `opens` tells which end of a quotation it is."""
        if self.full_width:
            return ("“" if opens else "”") if word == '"' else FULL_WIDTH.get(word, word)
        if "'" not in word:
            return word
        if self.pretokenized and not regex.search(r"\w'\w", self.line.replace(" n't", "")):
            word = _CONTRACTION.sub(r" \1", word)
        return word.replace("'", "’") if "’" in self.line else word

    def needs_space(self, left: str, right: str, *, left_opens: bool, right_opens: bool) -> bool:
        """Whether white space belongs between two words."""
        if self.is_chinese and not self.segmented:
            return _is_latin(left[-1]) and _is_latin(right[0])
        if self.segmented or self.pretokenized:
            return True
        if right in _CLOSERS or left in _OPENERS:
            return False
        return not ((left in QUOTES and left_opens) or (right in QUOTES and not right_opens))


def _is_latin(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character in "<>")
