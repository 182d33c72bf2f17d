"""Markers and negations that are typed in an odd way: "baaad", "sh1t", "f**king", "would'nt", "poorly-made"."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from retone.text.tokens import SPAN, Tokens

LONGEST = 30  # Characters in a word.
_LOOKS = {"0": "o", "1": "[il]", "3": "e", "4": "a", "5": "s", "7": "t", "$": "s", "@": "[au]", "!": "i", "*": "."}
_DISGUISE = re.compile(r"[013457$@!*]|([a-z])\1\1+", re.IGNORECASE)
_VERB = "do|does|did|is|are|was|were|has|have|had|ca|wo|would|could|should"
# A digit counts only between letters: "A55" and "5in" are what they seem.
_WORD = re.compile(
    rf"(?<![\w$@])(?:(?P<verb>{_VERB})(?:['’]nt|n[; ]?t)\b|[a-z$]++(?:[\d@!*]++[a-z$]++){{0,8}}+(?![\w@]))",
    re.IGNORECASE | re.ASCII,
)
_COMPOUND, _PART = re.compile(r"(?:[a-z]+ly|well)-[a-z]+", re.IGNORECASE | re.ASCII), re.compile(r"-|[^-]+")


class Unmasker:
    def __init__(self, words: Sequence[str], is_marker: Callable[[str], bool]) -> None:
        """The commoner of the words come first."""
        self.words, self.is_marker = "\n".join(words), is_marker
        self._marker_behind = lru_cache(maxsize=10_000)(self._find_marker)

    def spell_out(self, line: str, tokens: Tokens) -> Tokens:
        """A sentence with each disguise as one token for the word that it stands for."""
        words, spans = list(tokens.words), list(tokens.spans)
        starts, ends = ({span[side]: at for at, span in enumerate(spans)} for side in (0, 1))
        for match in reversed(list(_WORD.finditer(line, spans[0][0], spans[-1][1]))):
            first, last = starts.get(match.start()), ends.get(match.end())
            if first is not None and last is not None and words[first] != SPAN and (word := self._meant(match)):
                words[first : last + 1], spans[first : last + 1] = [word], [match.span()]
        return Tokens(words, spans)

    def split_compounds(self, line: str, tokens: Tokens) -> Tokens:
        """A sentence with each compound of a marking adverb in parts. Others, such as "dry-rub", seldom judge."""
        split = Tokens([], [])
        for word, span in zip(*tokens, strict=True):
            if "-" in word and _COMPOUND.fullmatch(line, *span) and self._hides_a_marker(word):
                split.words.extend(_PART.findall(word))
                split.spans.extend(part.span() for part in _PART.finditer(line, *span))
            else:
                split.words.append(word)
                split.spans.append(span)
        return split

    def _hides_a_marker(self, compound: str) -> bool:
        return not self.is_marker(compound) and self.is_marker(compound.partition("-")[0])

    def _meant(self, match: re.Match[str]) -> str | None:
        """A spelling that marks a style itself, as "dont" may, is no disguise."""
        typed = match[0].lower()
        if not (match["verb"] or _DISGUISE.search(typed)) or len(typed) > LONGEST or self.is_marker(typed):
            return None
        return match["verb"].lower() + "n't" if match["verb"] else self._marker_behind(typed)

    def _find_marker(self, typed: str) -> str | None:
        pattern = _DISGUISE.sub(lambda found: _LOOKS.get(found[0]) or found[1] + "{1,2}", typed)
        fitting = (found[0] for found in re.finditer(rf"^{pattern}$", self.words, re.MULTILINE))
        return next((word for word in fitting if len(word) > 2 and word.isalpha() and self.is_marker(word)), None)
