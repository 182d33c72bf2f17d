"""A rewrite as a script: the actions of someone who walks along the source.

KEEP and DELETE each move on one word, and any other action writes a word where the walker stands. A last KEEP
steps off the end. A new word is written just after the deletion of the old word that it stands for.
"""

from collections.abc import Sequence

from retone.methods.edit.student.endings import REENDED, Endings
from retone.text.tokens import Words

KEEP, DELETE, WRITE = 0, 1, 2  # WRITE + n writes word n.


def to_script(source: Words, rewrite: Words, owners: list[int], ids: dict[str, int]) -> list[int]:
    """`owners` has the place in the source of each new word. Words without an id share the one after the last."""
    owned: list[Words] = [[] for _ in range(len(source) + 1)]
    for word, owner in zip(rewrite, owners, strict=True):
        owned[owner].append(word)
    script: list[int] = []
    for old, words in zip([*source, None], owned, strict=True):
        actions = [WRITE + ids.get(word, len(ids)) for word in words]
        if old is None:
            actions.append(KEEP)
        elif old in words:
            actions[words.index(old)] = KEEP
        else:
            actions.insert(0, DELETE)
        script += actions
    return script


def follow(script: Sequence[int], source: Words, words: Sequence[str], endings: Endings | None = None) -> Words:
    """REENDED stays in the rewrite where no rule fits the old word."""
    rewrite, at = [], 0
    for action in script[:-1]:
        if action >= WRITE:
            word = words[action - WRITE]
            rewrite.append((endings(source[at - 1]) or word) if word == REENDED and endings and at else word)
            continue
        if action == KEEP:
            rewrite.append(source[at])
        at += 1
    return rewrite
