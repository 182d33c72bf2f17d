"""A rewrite as a script: the actions of someone who walks along the source.

KEEP and DELETE each move on one word, and any other action writes a word where the walker stands. A last KEEP
steps off the end. Where words are replaced, the deleting comes first.
"""

from collections.abc import Sequence

from retone.text.edits import changes
from retone.text.tokens import Words

KEEP, DELETE, WRITE = 0, 1, 2  # WRITE + n writes word n.


def to_script(source: Words, rewrite: Words, ids: dict[str, int]) -> list[int] | None:
    """None if the rewrite needs a word that cannot be written."""
    script: list[int] = []
    done = 0
    for start, end, new_start, new_end in changes(source, rewrite):
        if any(word not in ids for word in rewrite[new_start:new_end]):
            return None
        script += [KEEP] * (start - done) + [DELETE] * (end - start)
        script += [WRITE + ids[word] for word in rewrite[new_start:new_end]]
        done = end
    return script + [KEEP] * (len(source) - done + 1)


def follow(script: Sequence[int], source: Words, words: Sequence[str]) -> Words:
    rewrite, at = [], 0
    for action in script[:-1]:
        if action >= WRITE:
            rewrite.append(words[action - WRITE])
            continue
        if action == KEEP:
            rewrite.append(source[at])
        at += 1
    return rewrite
