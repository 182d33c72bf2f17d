"""The pairs that the student learns from: the teacher's, and its own."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, permutations
from typing import NamedTuple

import numpy as np

from retone.console import progress
from retone.methods.edit.critic import WHOLE, Critic
from retone.methods.edit.teacher import Lesson
from retone.text.edits import changes
from retone.text.sentences import CLAUSE_MARKS, at_every_pause
from retone.text.tokens import Words, plain

CHUNK = 1_000
KEPT = 0.7  # The better share of made pairs, which is learnt backwards.
TRUSTED = 0.25  # The better share of those, which is also learnt forwards.
PLENTY = 0.008  # The share of lessons beyond which one marker is common.
JOINED, UNCHANGED = 0.12, 0.03  # Extra pairs, as shares of the rest.

Rewriter = Callable[[list[Words], int, int], list[Lesson | None]]  # (sentences, source, target)


class Pair(NamedTuple):
    source: Words
    rewrite: Words
    source_style: int
    target: int


def made_pairs(
    title: str,
    styles: Sequence[Sequence[Words]],
    rewriter: Rewriter,
    critic: Critic,
    words: int,
    seconds: float,
    rng: np.random.Generator,
) -> list[Pair]:
    """Rewrite about so many words of the corpus, or as many as time allows, and keep the better results.

    Most are turned round, so that what the student learns to write is real text.
    """
    directions = list(permutations(range(len(styles)), 2))
    queues = {direction: rng.permutation(len(styles[direction[0]])) for direction in directions}
    lessons: dict[tuple[int, int], list[Lesson]] = {direction: [] for direction in directions}
    words = min(words, sum(sum(map(len, styles[source])) for source, _ in directions))
    started, read, chunk = time.monotonic(), 0, max(100, 2 * CHUNK // len(directions))
    with progress(title) as show:
        for start in range(0, max(map(len, styles)), chunk):
            for (source, target), queue in queues.items():
                if batch := [styles[source][at] for at in queue[start : start + chunk]]:
                    lessons[source, target] += _by_clauses(batch, source, target, rewriter, critic)
                    read += sum(map(len, batch))
            show(done := max(read / words, (time.monotonic() - started) / max(seconds, 1e-3)))
            if done >= 1:
                break
    pairs = []
    for (source, target), found in lessons.items():
        found.sort(key=lambda lesson: -lesson.quality)
        found = _varied(found, rng)
        pairs += [Pair(new, old, target, source) for old, new, _ in found]
        pairs += [Pair(old, new, source, target) for old, new, _ in found[: round(TRUSTED * len(found))]]
    return pairs


def _varied(lessons: list[Lesson], rng: np.random.Generator) -> list[Lesson]:
    """Thin out the lessons that only replace the commonest markers, or the student would write little else."""
    markers = [[tuple(old[c.start : c.end]) for c in changes(old, new)] for old, new, _ in lessons]
    counts = Counter(marker for found in markers for marker in found)
    plenty = max(len(lessons) * PLENTY, 100)
    chances = [(plenty / min(counts[marker] for marker in found)) ** 0.5 for found in markers]
    return [
        lesson for lesson, chance, draw in zip(lessons, chances, rng.random(len(lessons)), strict=True) if draw < chance
    ]


def _by_clauses(batch: list[Words], source: int, target: int, rewriter: Rewriter, critic: Critic) -> Iterator[Lesson]:
    """Lessons for the runs of clauses that were each rewritten, or had no style to change."""
    owners, parts = zip(
        *((at, part) for at, words in enumerate(batch) for part in at_every_pause(words, WHOLE)), strict=True
    )
    own, foreign = critic.review(parts, source, target), critic.review(parts, target, source)
    # Text with a trace of the other style would teach the student to leave such traces.
    pure = (foreign.residue < 0.25) & (foreign.margin > -1)
    marked = np.flatnonzero(pure & (own.residue > 0.1) & (foreign.margin > 1)).tolist()
    lessons = [Lesson(part, part, np.nan) if neutral else None for part, neutral in zip(parts, pure, strict=True)]
    made = rewriter([parts[at] for at in marked], source, target) if marked else []
    bar = np.quantile([lesson.quality for lesson in made if lesson] or [0], 1 - KEPT)
    for at, lesson in zip(marked, made, strict=True):
        lessons[at] = lesson if lesson and lesson.quality >= bar else None
    for _, group in groupby(zip(owners, lessons, strict=True), lambda item: (item[0], item[1] is None)):
        run = [lesson for _, lesson in group if lesson]
        if qualities := [lesson.quality for lesson in run if lesson.source != lesson.rewrite]:
            old = [word for lesson in run for word in lesson.source]
            new = [word for lesson in run for word in lesson.rewrite]
            yield Lesson(old, new, sum(qualities) / len(qualities))


def with_extras(pairs: list[Pair], limit: int, rng: np.random.Generator) -> list[Pair]:
    """Add two pairs joined into one, so that the student goes on after one edit, and texts that need none."""
    extras = [Pair(p.rewrite, p.rewrite, p.target, p.target) for p in pairs[:: round(1 / UNCHANGED)]]
    shuffled = sorted(
        (pairs[at] for at in rng.permutation(len(pairs))[: round(2 * JOINED * len(pairs))]), key=lambda p: p[2:]
    )
    for first, second in zip(shuffled[::2], shuffled[1::2], strict=False):
        if first[2:] == second[2:] and len(first.source) + len(second.source) < limit:
            extras.append(Pair(_join(first.source, second.source), _join(first.rewrite, second.rewrite), *first[2:]))
    return pairs + extras


def _join(first: Words, second: Words) -> Words:
    return [*(first[:-1] if first[-1] in CLAUSE_MARKS else first), ",", *second]


def commonest_edits(pairs: Sequence[Pair], styles: list[str], count: int = 15) -> dict[str, list[str]]:
    edits: dict[str, Counter[tuple[str, str]]] = {}
    for old, new, source, target in pairs:
        found = edits.setdefault(f"{styles[source]} to {styles[target]}", Counter())
        found.update((plain(old[c.start : c.end]), plain(new[c.new_start : c.new_end])) for c in changes(old, new))
    return {
        direction: [
            f"{old or '(nothing)'} -> {new or '(nothing)'}  ({times})" for (old, new), times in found.most_common(count)
        ]
        for direction, found in edits.items()
    }
