"""The English grammar that follows from spelling alone. The student learns the rest."""

import re

from retone.text.edits import changes
from retone.text.tokens import Words

_VOWEL_SOUND = re.compile(r"(?!eu|onc?e\b|u(?:ni(?![nmd])|s[aeu]|t[eio]|r[aeio]|bi))[aeiou]|h(?:our|onest|onou?r|eir)")
_ARTICLES = frozenset({"a", "an"})
NOT = "n't"
_REGULAR = ("is", "are", "was", "were", "do", "does", "did", "have", "has", "had", "would", "could", "should", "must")
_NEGATED = {verb: verb + NOT for verb in _REGULAR} | {"will": "won't", "can": "can't"}
_VERBS = {negated: verb for verb, negated in _NEGATED.items()}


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


def split_negations(words: Words) -> Words:
    """Write "won't" as "will" and "n't", so that an edit can take away the negation and leave the verb."""
    if not any(word.endswith(NOT) for word in words):
        return words
    return [part for word in words for part in ((_VERBS[word], NOT) if word in _VERBS else (word,))]


def join_negations(words: Words) -> Words:
    if NOT not in words:
        return words
    joined: Words = []
    for word in words:
        if word == NOT and joined and joined[-1] in _NEGATED:
            joined[-1] = _NEGATED[joined[-1]]
        else:
            joined.append("not" if word == NOT else word)
    return joined
