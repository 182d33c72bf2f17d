"""The English grammar that an edit upsets and that closed word classes can mend. The student learns the rest."""

import re

from retone.methods.edit.grammar.chinese import follow_chinese_negation
from retone.text import chinese
from retone.text.edits import changes
from retone.text.sentences import CLAUSE_MARKS
from retone.text.tokens import Words

_VOWEL_SOUND = re.compile(r"(?!eu|onc?e\b|u(?:ni(?![nmd])|s[aeu]|t[eio]|r[aeio]|bi))[aeiou]|h(?:our|onest|onou?r|eir)")
_ARTICLES = frozenset({"a", "an"})
NOT = "n't"
_REGULAR = ("is", "are", "was", "were", "do", "does", "did", "have", "has", "had", "would", "could", "should", "must")
_NEGATED = {verb: verb + NOT for verb in _REGULAR} | {"will": "won't", "can": "can't"}
_DO = frozenset({"do", "does", "did"})
_VERBS = {negated: verb for verb, negated in _NEGATED.items()}
_NEGATION = re.compile(r"no|not|nor|none|nothing|nay|ne[v']er|cannot|without|hardly|barely|\w*n't|(?:do|did|ca|wo)nt")
_CHINESE_NEGATIONS = frozenset("不没未无勿莫弗毋")
_TAILS = ("at all", "either", "anymore", "whatsoever")
_LEANING = re.compile(rf"^(?:even|ever) |^(\S+ )?any (?!of\b|kind\b)|(?<!\S)(?:{'|'.join(_TAILS)})$")
_AFFIRMED = {"anything": "something", "anyone": "someone", "anybody": "somebody", "or": "and"}


def mend(source: Words, rewrite: Words) -> Words:
    return fix_articles(source, follow_negation(source, rewrite))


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


def turns_negation(source: Words, rewrite: Words) -> bool:
    """Whether only one of the two has a negation."""
    return _is_negated(source) != _is_negated(rewrite)


def _is_negated(words: Words) -> bool:
    return not _CHINESE_NEGATIONS.isdisjoint(words) or any(map(_NEGATION.fullmatch, words))


def follow_negation(source: Words, rewrite: Words) -> Words:
    follow = follow_chinese_negation if any(map(chinese.is_han, source)) else _follow_lost_negation
    return follow(source, rewrite)


def _follow_lost_negation(source: Words, rewrite: Words) -> Words:
    """Where an edit took a negation away, keep the verb's tense and mend the words that leant on the negation."""
    if not any(map(_NEGATION.fullmatch, source)):
        return rewrite
    fixed = list(rewrite)
    for start, end, new_start, new_end in reversed(changes(source, rewrite)):
        old, new = source[start:end], rewrite[new_start:new_end]
        if " ".join(old) in _TAILS and not _is_negated(fixed):
            del fixed[new_start:new_end]  # Nothing need take its place.
            continue
        first = next((at + 1 for at in reversed(range(new_start)) if fixed[at] in CLAUSE_MARKS), 0)
        last = next((at for at in range(new_end, len(fixed)) if fixed[at] in CLAUSE_MARKS), len(fixed))
        if not any(map(_NEGATION.fullmatch, old)) or any(map(_NEGATION.fullmatch, fixed[first:last])):
            continue
        if new_end < last and len(old) > 1 and old[0] in _NEGATED and old[0] != "do":
            only_negation = all(word == "even" or _NEGATION.fullmatch(word) for word in old[1:])
            if only_negation and all(map(_is_adverb, new)):
                new = [*new, old[0]] if old[0] in ("does", "did") else [old[0], *new]
        rest = _LEANING.sub(r"\1", " ".join(fixed[new_end:last])).split()
        fixed[new_start:last] = [*new, *(_AFFIRMED.get(word, word) for word in rest[:3]), *rest[3:]]
        if new_start > first and fixed[new_start - 1] in _DO and len(new) == 1 and _is_adverb(new[0]):
            tense = [] if fixed[new_start - 1] == "do" else [fixed[new_start - 1]]
            fixed[new_start - 1 : new_start + 1] = [*new, *tense]  # Not "did really like", nor "always do go".
    return fixed


def _is_adverb(word: str) -> bool:
    return word == "always" or word.endswith("ly")
