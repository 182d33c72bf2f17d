"""The agreement that follows from spelling alone. The student learns the rest."""

import re

from retone.text.edits import changes
from retone.text.tokens import Words

_VOWEL_SOUND = re.compile(
    r"(?!eu|onc?e\b|u(?:ni(?![nmd])|s[aeu]|t[eio]|r[aeio]|bi))[aeiou]|h(?:our|onest|onou?r|eir)"
)
_ARTICLES = frozenset({"a", "an"})


def fix_articles(source: Words, rewrite: Words) -> Words:
    """Choose between "a" and "an" wherever an edit touched one or the word after it."""
    if _ARTICLES.isdisjoint(rewrite):
        return rewrite
    fixed = list(rewrite)
    for change in changes(source, rewrite):
        for at in range(max(change.new_start - 1, 0), min(change.new_end, len(fixed) - 1)):
            following = fixed[at + 1]
            if fixed[at] in _ARTICLES and len(following) > 1 and following[0].isalpha():
                fixed[at] = "an" if _VOWEL_SOUND.match(following) else "a"
    return fixed
