"""A rewrite as a script: the actions of someone who walks along the source.

KEEP and DELETE each move on one word, and any other action writes a word where the walker stands. A last KEEP
steps off the end. A new word is written just after the deletion of the old word that it stands for.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, product

from retone.text.edits import changes
from retone.text.tokens import Words

KEEP, DELETE, WRITE = 0, 1, 2  # WRITE + n writes word n.
Affinity = dict[tuple[str, str], float]  # How surely an old word is replaced by a new one.


def affinities(pairs: Iterable[tuple[Words, Words]]) -> Affinity:
    together: Counter[tuple[str, str]] = Counter()
    lost, written = Counter[str](), Counter[str]()
    for source, rewrite in pairs:
        for start, end, new_start, new_end in changes(source, rewrite):
            old, new = source[start:end], rewrite[new_start:new_end]
            lost.update(old)
            written.update(new)
            if len(old) * len(new) <= 20:
                together.update(product(old, new))
    return {(a, b): (count - 1) / (lost[a] * written[b]) ** 0.5 for (a, b), count in together.items() if count > 1}


def to_script(source: Words, rewrite: Words, ids: dict[str, int], affinity: Affinity | None = None) -> list[int]:
    """Words without an id share the one after the last. Without affinities, a phrase is deleted whole."""
    script: list[int] = []
    done = 0
    for start, end, new_start, new_end in changes(source, rewrite):
        old, new = source[start:end], rewrite[new_start:new_end]
        script += [KEEP] * (start - done)
        done = start
        owners = _owners(old, new, affinity) if affinity and len(old) > 1 else [len(old) - 1] * len(new)
        for word, owner in zip(new, owners, strict=True):
            script += [DELETE] * (start + owner + 1 - done) + [WRITE + ids.get(word, len(ids))]
            done = start + owner + 1
        script += [DELETE] * (end - done)
        done = end
    return script + [KEEP] * (len(source) - done + 1)


def _owners(old: Words, new: Words, affinity: Affinity) -> list[int]:
    """For each new word, the old one that it stands for: in order, by affinity, and otherwise evenly spread."""
    paths: list[tuple[float, list[int]]] = [(0.0, [])] * len(old)
    for place, word in enumerate(new):
        even = (place + 0.5) / len(new)
        paths = [
            (score + affinity.get((old[at], word), 0) - 0.02 * abs((at + 0.5) / len(old) - even), [*path, at])
            for at, (score, path) in enumerate(accumulate(paths, max))
        ]
    return max(paths)[1]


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
