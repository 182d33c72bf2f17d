"""Words that are stretched or spelt with signs, as "baaad" and "sh1t" are."""

import re
from collections.abc import Callable, Iterator
from itertools import product

from retone.text.tokens import SPAN, Tokens

LONGEST, MOST_DISGUISES = 30, 5  # In one word: characters, and places that could be read in another way.
_LOOKS = {"0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "7": "t", "$": "s", "@": "au", "!": "i"}
# A digit counts only between letters: "A55" and "5in" are what they seem.
_WORD = re.compile(r"(?<![\w$@])[a-z$]++(?:[\d@!]++[a-z$]++)*+(?![\w@])", re.IGNORECASE | re.ASCII)
_DISGUISE = re.compile(r"[013457$@]|!(?=[a-z])|([a-z])\1\1+", re.IGNORECASE)


def unmask(line: str, tokens: Tokens, matters: Callable[[str], bool]) -> Tokens:
    """A sentence with each disguise of a word that matters as one token for that word."""
    bounds = tokens.spans[0][0], tokens.spans[-1][1]
    if not _DISGUISE.search(line, *bounds):
        return tokens
    words, spans = list(tokens.words), list(tokens.spans)
    for match in reversed(list(_WORD.finditer(line, *bounds))):
        if word := next(filter(matters, _readings(match[0].lower())), None):
            inside = [at for at, (start, end) in enumerate(spans) if match.start() <= start and end <= match.end()]
            if inside and words[inside[0]] != SPAN and (spans[inside[0]][0], spans[inside[-1]][1]) == match.span():
                words[inside[0] : inside[-1] + 1], spans[inside[0] : inside[-1] + 1] = [word], [match.span()]
    return Tokens(words, spans)


def _readings(text: str) -> Iterator[str]:
    places = [_LOOKS.get(found[0]) or (found[1] * 2, found[1]) for found in _DISGUISE.finditer(text[:LONGEST])]
    if 0 < len(places) <= MOST_DISGUISES and len(text) <= LONGEST:
        template = _DISGUISE.sub("{}", text)
        yield from (word for letters in product(*places) if len(word := template.format(*letters)) > 2)
