"""A small dictionary of English, for what a small corpus cannot show. NOTICE gives its source."""

from functools import cache
from importlib.resources import files


def spellings(word: str) -> list[str]:
    """Of a lower-case word: "pick", "Chris", both "bill" and "Bill", or none if the word is rare or under 3 letters."""
    return [spelling for spelling in (word, word.title(), word.upper()) if spelling in _entries()]


@cache
def _entries() -> frozenset[str]:
    return frozenset(files().joinpath("words.txt").read_text("ascii").split())
