"""Where English has capitals, and what they show."""

from collections.abc import Sequence

from retone.text.sentences import STOPS
from retone.text.tokens import Words, is_content, is_lexical

_FULL_STOPS = STOPS - {"..."}


def first_words(words: Words) -> list[int]:
    """The places of the first word, and of each that follows a stop: a quotation may hold several sentences."""
    places = [at for at, word in enumerate(words) if is_content(word)]
    return places[:1] + [at for at in places[1:] if words[at - 1] in _FULL_STOPS]


def with_case(words: Words, typed: Sequence[str]) -> list[str]:
    """As typed, the words that can have capitals."""
    pairs = zip(words, typed, strict=True)
    return [surface for word, surface in pairs if is_lexical(word) and surface.lower() != surface.upper()]


def is_shouted(words: Words, typed: Sequence[str]) -> bool:
    return len(cased := with_case(words, typed)) > 1 and all(map(str.isupper, cased))


def is_pronoun_i(word: str) -> bool:
    return word.partition("'")[0].strip() == "i"


def capitalize(word: str) -> str:
    return word[:1].upper() + word[1:]
