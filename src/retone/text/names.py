"""Everyday words that give no opinion: in a name, such as "Best Buy", or in a greeting."""

import re
from collections.abc import Iterator
from itertools import groupby

from retone.text.sentences import STOPS
from retone.text.tokens import SPAN, Tokens, Words, is_lexical

DEGREES = frozenset({"very", "so", "too", "really", "quite", "absolutely", "highly", "totally", "extremely"})
_VERBS = frozenset({"is", "are", "was", "were", "has", "have", "had"})
_STRESSING = DEGREES | {"not"}
_GREETING = re.compile(
    r"(?:good (?:morning|afternoon|evening)|(?:best|kind|warm) (?:regards|wishes)|(?:大家|你们?|您|早上|下午|晚上)好)"
    r"(?=\s*(?:[,.!，。！~～]|$)| (?-i:[A-Z\u4e00-\u9fff]))",
    re.IGNORECASE,
)


def protect_greeting(line: str, tokens: Tokens) -> Tokens:
    """A sentence with the greeting that opens it as a protected span."""
    if not (match := _GREETING.match(line, tokens.spans[0][0])):
        return tokens
    words, spans = tokens
    size = sum(start < match.end() for start, _ in spans)  # The last of these may be a longer term to keep.
    return Tokens([SPAN, *words[size:]], [(match.start(), spans[size - 1][1]), *spans[size:]])


def protect_names(line: str, tokens: Tokens) -> Tokens:
    """A sentence with each such name as one protected span. In title case, capitals show nothing."""
    surfaces = [line[start:end] for start, end in tokens.spans]
    small = [surface for surface in surfaces if surface.islower()]
    capitalized = [at for at, surface in enumerate(surfaces) if _is_capitalized(surface)]
    if len(small) < len(capitalized) and all(len(word) < 4 for word in small):
        return tokens
    words, spans = list(tokens.words), list(tokens.spans)
    for start, end in reversed(list(_names(tokens.words, capitalized))):
        words[start:end], spans[start:end] = [SPAN], [(spans[start][0], spans[end - 1][1])]
    return Tokens(words, spans)


def _names(words: Words, capitalized: list[int]) -> Iterator[tuple[int, int]]:
    """The runs of capitalized words, but for those that only stress, as in "we had Great Food and Good Beer"."""
    stressed = None  # Where the last such run ended.
    for _, members in groupby(enumerate(capitalized), lambda item: item[1] - item[0]):
        run = [at for _, at in members]
        start, end = run[0], run[-1] + 1
        if any(map(is_lexical, words[:start])) and words[start - 1] not in STOPS:
            before = words[start - 1]
            is_name = before not in _VERBS | _STRESSING and (before != "and" or stressed != start - 1)
        else:  # A first word has its capital anyway: "Great Wall is near", but "Great Thai food".
            is_name = not _VERBS.isdisjoint(words[end : end + 1])
        if not is_name or words[start] in _STRESSING:
            stressed = end
        elif len(run) > 1:
            yield start, end


def _is_capitalized(surface: str) -> bool:
    stem = surface.replace("’", "'").partition("'")[0]
    return len(stem) > 1 and stem[0].isupper() and not stem.isupper()
