"""The pairs that the student learns from: the teacher's, and its own."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, compress, count, groupby, permutations
from typing import NamedTuple

import numpy as np

from retone.console import progress
from retone.methods.edit.cores import side_by_side
from retone.methods.edit.judging.critic import WEAK, Critic
from retone.methods.edit.teaching.jury import Jury, Lesson
from retone.text.edits import changes
from retone.text.sentences import CLAUSE_MARKS, at_every_pause
from retone.text.tokens import Words, plain

CHUNK = 1_000
PASSES, LITTLE = 4, 600_000  # A corpus of fewer words is read again. Chance gives a sentence another rewrite each time.
KEPT = 0.85  # The better share of rewritten clauses.
CURVE, FEW = 0.8, 3  # The share of a marker's handicap that is forgiven, and the lessons that show half of it.
PLENTY = 0.012  # The share of sentences beyond which one marker is common.
JOINED, UNCHANGED = 0.12, 0.03  # Extra pairs, as shares of the rest.

Rewriter = Callable[[list[Words], int, int, np.random.Generator], list[Lesson | None]]  # From a style to a style.


class Pair(NamedTuple):
    source: Words
    rewrite: Words
    source_style: int
    target: int


def made_lessons(
    title: str,
    styles: Sequence[Sequence[Words]],
    rewriter: Rewriter,
    jury: Jury,
    words: float,
    seconds: float,
    seed: Sequence[int],
) -> list[Pair]:
    """Rewrite about so many words of the corpus, or as many as time allows. The best results come first."""
    directions = list(permutations(range(len(styles)), 2))
    corpus = sum(sum(map(len, styles[source])) for source, _ in directions)
    words = min(words, PASSES * corpus, max(corpus, LITTLE))
    chunk = max(200, 2 * CHUNK // len(directions))
    orders = [np.random.default_rng([*seed, at]).permutation(len(style)) for at, style in enumerate(styles)]

    def work(job: tuple[int, int, int]) -> tuple[int, list[tuple[float, Pair]]]:
        source, target, turn = job
        rng, order = np.random.default_rng([*seed, *job]), orders[source]
        chosen = order.take(range(turn * chunk, (turn + 1) * chunk)[: len(order)], mode="wrap")
        batch = [styles[source][at] for at in chosen.tolist()]
        lessons = _by_clauses(_varied(batch, source, target, jury.critic, rng), source, target, rewriter, jury, rng)
        return sum(map(len, batch)), [(quality, Pair(old, new, source, target)) for old, new, quality in lessons]

    started, read = time.monotonic(), 0
    found: dict[tuple, tuple[float, Pair]] = {}
    with progress(title) as show:
        for turns in count(0, 2):
            for size, made in side_by_side(work, [(*way, turns + turn) for way in directions for turn in (0, 1)]):
                read += size
                found |= {(*pair.source, pair.target, *pair.rewrite): (quality, pair) for quality, pair in made}
            show(done := max(read / words, (time.monotonic() - started) / max(seconds, 1e-3)))
            if done >= 1:
                break
    pairs = [pair for _, pair in found.values()]
    merit = _on_a_curve(np.array([quality for quality, _ in found.values()]), pairs, jury.critic)
    return [pairs[at] for at in np.argsort(-merit, kind="stable")]


def _on_a_curve(qualities: np.ndarray, pairs: list[Pair], critic: Critic) -> np.ndarray:
    """Each lesson's quality against that of others for the same marker.

    Even the right rewrite of "sucks" scores below most of "great", and it would never be among the best lessons.
    """
    curved = qualities.copy()
    for target in {pair.target for pair in pairs}:
        rows = [at for at, pair in enumerate(pairs) if pair.target == target]
        sources, styles = [pairs[at].source for at in rows], np.array([pairs[at].source_style for at in rows])
        opinion = critic.review(sources, styles, target)
        markers = [words[own.argmax()] for words, own in zip(sources, opinion.by_sentence(), strict=True)]
        groups = np.unique(markers, return_inverse=True)[1]
        handicaps = np.bincount(groups, qualities[rows] - qualities[rows].mean()) / (np.bincount(groups) + FEW)
        # A faint marker is mostly a topic, and its lessons are as poor as they score.
        curved[rows] -= handicaps[groups] * np.interp(opinion.strongest(), [1.5 * WEAK, 3 * WEAK], [0, CURVE])
    return curved


def both_ways(lessons: list[Pair], trusted: float) -> list[Pair]:
    """Each lesson turned round, so that what the student learns to write is real text, and the best as they are."""
    pairs = [Pair(new, old, target, source) for old, new, source, target in lessons]
    for way in dict.fromkeys(lesson[2:] for lesson in lessons):
        ranked = [lesson for lesson in lessons if lesson[2:] == way]
        pairs += ranked[: round(trusted * len(ranked))]
    return pairs


def _varied(batch: list[Words], source: int, target: int, critic: Critic, rng: np.random.Generator) -> list[Words]:
    """Thin out the sentences that have only the commonest markers, or the student would write little else."""
    opinion = critic.review(batch, source, target)
    markers = [set(compress(words, own > 1.5 * WEAK)) for words, own in zip(batch, opinion.by_sentence(), strict=True)]
    counts = Counter(chain.from_iterable(markers))
    rarest = np.array([min(map(counts.__getitem__, found), default=1) for found in markers])
    return list(compress(batch, rng.random(len(batch)) < (max(PLENTY * len(batch), 8) / rarest) ** 0.5))


def _by_clauses(
    batch: list[Words], source: int, target: int, rewriter: Rewriter, jury: Jury, rng: np.random.Generator
) -> Iterator[Lesson]:
    """Lessons for the runs of clauses that were each rewritten, or had no style to change."""
    owners, parts = zip(*((at, part) for at, words in enumerate(batch) for part in at_every_pause(words)), strict=True)
    own, foreign = jury.critic.review(parts, source, target), jury.review(parts, target, source)
    # Text with a trace of the other style would teach the student to leave such traces.
    pure = (foreign.residue < 0.3) & (foreign.margin > -1)
    marked = np.flatnonzero(pure & (foreign.margin > np.interp(own.residue, [0, 0.1, 0.4], [2.5, 1, -1]))).tolist()
    lessons = [Lesson(part, part, np.nan) if neutral else None for part, neutral in zip(parts, pure, strict=True)]
    made = rewriter([parts[at] for at in marked], source, target, rng) if marked else []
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
    return [*without_mark(first), ",", *second]


def without_mark(words: Words) -> Words:
    return words[:-1] if words[-1] in CLAUSE_MARKS else words


def commonest_edits(pairs: Sequence[Pair], styles: list[str], shown: int = 15) -> dict[str, list[str]]:
    edits: dict[str, Counter[tuple[str, str]]] = {}
    for old, new, source, target in pairs:
        found = edits.setdefault(f"{styles[source]} to {styles[target]}", Counter())
        found.update((plain(old[c.start : c.end]), plain(new[c.new_start : c.new_end])) for c in changes(old, new))
    return {
        direction: [
            f"{old or '(nothing)'} -> {new or '(nothing)'}  ({times})" for (old, new), times in found.most_common(shown)
        ]
        for direction, found in edits.items()
    }
