"""Real pairs, from parallel lines."""

import zlib
from collections.abc import Container, Iterator
from itertools import accumulate, permutations

from retone.methods.base import Examples
from retone.methods.edit.grammar.mending import split_negations
from retone.methods.edit.teaching.lessons import Pair
from retone.text.edits import changes, keeps_protected
from retone.text.sentences import STOPS, pieces
from retone.text.tokens import Words, is_lexical, tokenize

ENOUGH_DEV, MOST_SPARED = 4_000, 1 / 3  # Words for each target; a share of the training pairs.


def real_pairs(examples: Examples, limit: int, tidy: Container[int] = ()) -> list[Pair]:
    """Parallel lines in every direction, with long ones cut into sentences and clauses. `tidy` holds some styles."""
    pairs = []
    tokens = [list(map(tokenize, lines)) for lines in examples.parallel]
    for source, target in permutations(range(len(tokens)), 2):
        for line, old, new in zip(examples.parallel[source], tokens[source], tokens[target], strict=True):
            parts = [old.words] if len(old.words) <= limit else pieces(line, old, limit)
            cuts = [0, *_aligned(list(accumulate(map(len, parts[:-1]))), old.words, new.words), len(new.words)]
            for part, start, end in zip(parts, cuts, cuts[1:], strict=False):
                rewrite = new.words[start:end] if target in tidy else _ending_like(part, new.words[start:end])
                if (
                    part
                    and any(map(is_lexical, rewrite))
                    and len(rewrite) <= 3 * len(part) + 8
                    and keeps_protected(part, rewrite)
                ):
                    pairs.append(Pair(split_negations(part), split_negations(rewrite), source, target))
    return pairs


def spare_for_dev(train: list[Pair], dev: list[Pair]) -> tuple[list[Pair], list[Pair]]:
    """The training pairs that stay, and those that make up for too small a dev set. A pair's reverse goes with it."""
    train_words, dev_words = (sum(len(pair.source) for pair in pairs) for pairs in (train, dev))
    lacking = ENOUGH_DEV * len({pair.target for pair in train}) - dev_words
    bar = min(MOST_SPARED, lacking / train_words) * 2**32
    parts: tuple[list[Pair], list[Pair]] = [], []
    for pair in train:
        parts[zlib.crc32(ascii(sorted(pair[:2])).encode()) < bar].append(pair)
    return parts if parts[0] else (train, [])


def _ending_like(source: Words, rewrite: Words) -> Words:
    """Unless a style is tidy, whether a line has a final stop is only its typist's habit."""
    if source and rewrite and (source[-1] in STOPS) != (rewrite[-1] in STOPS):
        if rewrite[-1] in STOPS and is_lexical(source[-1]):
            return rewrite[:-1]
        if is_lexical(rewrite[-1]):
            return [*rewrite, source[-1]]
    return rewrite


def _aligned(cuts: list[int], old: Words, new: Words) -> Iterator[int]:
    """Where places in `old` fall in `new`."""
    differences = changes(old, new) if cuts else []
    for cut in cuts:
        change = next((change for change in reversed(differences) if change.start < cut), None)
        if change is None:
            yield cut
        elif cut >= change.end:
            yield change.new_end + cut - change.end
        else:
            yield change.new_start + (cut - change.start) * (change.new_end - change.new_start) // (
                change.end - change.start
            )
