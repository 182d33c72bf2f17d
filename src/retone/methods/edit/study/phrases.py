"""Find, with no pairs, which phrases of one style stand in for which of another.

Two phrases do when they turn up between the same neighbours and, apart from style, mean much the same to a
pretrained encoder. A swap must be likely both ways, which keeps "overpriced" from becoming just "great".
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from retone.methods.edit.grammar import scope
from retone.methods.edit.grammar.negation import Phrase
from retone.methods.edit.judging.critic import NOWHERE, WEAK, Critic
from retone.methods.edit.study.usage import MAX_WORDS, Usage
from retone.nn.vocabulary import BOUNDARY, Vocabulary
from retone.text import chinese
from retone.text.tokens import Words, is_lexical

Swaps = dict[Phrase, list[tuple[Phrase, float]]]  # Each phrase's stand-ins, with their log-probabilities.
Embed = Callable[[list[Words]], Tensor]

PHRASES = (2_000, 2_500, 1_500)  # For each style: the most to keep of one, two and three words.
CONTEXTS = 1_500
STAND_INS = 10
MEANING, NEIGHBOURS, FREQUENCY, NEUTRAL_WORD = 14.0, 1.5, 0.85, 2.0  # The weights of what decides a swap.
DOUBT = 0.4


@dataclass
class _Markers:
    """The phrases that mark one style."""

    phrases: list[Phrase]
    counts: Tensor  # [phrases]
    neighbours: list[tuple[np.ndarray, np.ndarray]]  # For left, right and both: each use's phrase and context.


def find_swaps(usage: Usage, critic: Critic, embed: Embed) -> dict[tuple[int, int], Swaps]:
    """The swaps for each source and target. Chinese phrases are made of whole words."""

    def meanings(phrases: list[Phrase]) -> list[Tensor]:
        used = torch.stack([usage.vectors[usage.vocabulary.encode(list(phrase))].mean(0) for phrase in phrases])
        return [embed(list(map(chinese.ungroup, phrases))), used]

    markers = [_find_markers(style, usage.streams, usage.vocabulary, critic) for style in range(len(usage.streams))]
    senses = [meanings(found.phrases) if found.phrases else [] for found in markers]
    swaps: dict[tuple[int, int], Swaps] = {}
    for one, other in combinations(range(len(markers)), 2):
        sides = [_against(markers[s], critic, s, t) for s, t in ((one, other), (other, one))]
        swaps[one, other], swaps[other, one] = {}, {}
        if len(sides[0]) and len(sides[1]):
            old, new = ([markers[s].phrases[at] for at in side] for s, side in zip((one, other), sides, strict=True))
            likeness = NEIGHBOURS * _shared_neighbours(markers[one], markers[other], *sides)
            for share, here, there in zip((1 - usage.trust, usage.trust), senses[one], senses[other], strict=True):
                likeness += MEANING * share * _similarity(here[sides[0]], there[sides[1]])
            lost = NEUTRAL_WORD * _neutral_words_changed(old, new, critic, one, other)
            likeness -= lost
            forward = (likeness + FREQUENCY * markers[other].counts[sides[1]].log()).log_softmax(1)
            backward = (likeness + FREQUENCY * markers[one].counts[sides[0], None].log()).log_softmax(0)
            # A word that only marks a topic, such as "manager", has no true counterpart, however likely its best.
            doubt = DOUBT * (likeness - likeness.amax(1).quantile(0.7)).clamp_max(0) - (lost - NEUTRAL_WORD).clamp_min(
                0
            )
            forward, backward = forward + doubt, backward + doubt
            swaps[one, other] = _best(0.6 * forward + 0.4 * backward, old, new)
            swaps[other, one] = _best((0.4 * forward + 0.6 * backward).T, new, old)
    return swaps


def _phrase_keys(stream: np.ndarray, length: int, lexical: np.ndarray, roles: np.ndarray) -> np.ndarray:
    """The phrase that starts at each word, as one number, or 0 where it would hold a mark or lack its negation."""
    windows = np.lib.stride_tricks.sliding_window_view(
        np.append(stream, [BOUNDARY] * (length - 1)).astype(np.int64), length
    )
    return (windows @ MAX_WORDS ** np.arange(length)) * (lexical[windows].all(1) & ~scope.negated(roles[stream]))


def _find_markers(style: int, streams: list[np.ndarray], vocabulary: Vocabulary, critic: Critic) -> _Markers:
    stream, lexical = streams[style], np.array(list(map(is_lexical, vocabulary.words)))
    roles = scope.word_roles(vocabulary.words) * (critic.denied is not None)
    phrases: list[Phrase] = []
    uses, lefts, rights = [], [], []
    for length, limit in enumerate(PHRASES, 1):
        keys = _phrase_keys(stream, length, lexical, roles)
        distinct, counts = np.unique(keys, return_counts=True)
        elsewhere = []
        for other in streams[:style] + streams[style + 1 :]:
            ordered = np.sort(_phrase_keys(other, length, lexical, roles))
            found = np.searchsorted(ordered, distinct, "right") - np.searchsorted(ordered, distinct)
            elsewhere.append(found * len(stream) / len(other))
        marked = (distinct > 0) & (counts >= min(length + 1, 3)) & (counts + 1 > 1.8 * (np.min(elsewhere, 0) + 1))
        common = distinct[marked][np.argsort(-counts[marked], kind="stable")[: 4 * limit]]
        words = [
            tuple(vocabulary.words[key // MAX_WORDS**at % MAX_WORDS] for at in range(length)) for key in common.tolist()
        ]
        rivals = [other for other in range(len(streams)) if other != style]
        strong = np.max([strongest(words, critic, style, other) for other in rivals], 0) > WEAK
        chosen = np.flatnonzero(strong)[:limit]
        chosen = chosen[common[chosen].argsort()]
        at = np.flatnonzero(np.isin(keys, common[chosen]))
        uses.append(len(phrases) + np.searchsorted(common[chosen], keys[at]))
        lefts.append(stream[at - 1])
        rights.append(stream[at + length])
        phrases += [words[at] for at in chosen]
    use, left, right = map(np.concatenate, (uses, lefts, rights))
    neighbours = [(use, context) for context in (left, right, left * MAX_WORDS + right)]
    return _Markers(phrases, torch.from_numpy(np.bincount(use, minlength=len(phrases))).float(), neighbours)


def strongest(phrases: Sequence[Phrase], critic: Critic, source: int, target: int) -> np.ndarray:
    """How strongly each phrase marks the source style, out of any context."""
    opinion = critic.review([[NOWHERE, *chinese.ungroup(phrase), NOWHERE] for phrase in phrases], source, target)
    return opinion.strongest() if phrases else np.zeros(0)


def marks_by_style(words: list[str], critic: Critic) -> np.ndarray:
    """[words, styles]: how strongly each word marks each style against any other, up to 1."""
    styles, alone = range(len(critic.units)), [(word,) for word in words]
    marks = [np.max([strongest(alone, critic, s, t) for t in styles if t != s], 0) for s in styles]
    return np.stack(marks, 1).clip(0, 1).astype(np.float32)


def _against(markers: _Markers, critic: Critic, style: int, rival: int) -> np.ndarray:
    return np.flatnonzero(strongest(markers.phrases, critic, style, rival) > WEAK)


def _similarity(old: Tensor, new: Tensor) -> Tensor:
    """Cosines without the direction in which the styles differ, so that opposites lie together."""
    direction = functional.normalize(old.mean(0) - new.mean(0), dim=0)
    centre = torch.cat([old, new]).mean(0)
    old, new = (functional.normalize(v - centre - ((v - centre) @ direction)[:, None] * direction) for v in (old, new))
    return old @ new.T


def _shared_neighbours(one: _Markers, other: _Markers, rows: np.ndarray, columns: np.ndarray) -> Tensor:
    likeness = torch.zeros(len(rows), len(columns))
    for uses, other_uses in zip(one.neighbours, other.neighbours, strict=True):
        (seen, counts), (other_seen, other_counts) = (np.unique(u[1], return_counts=True) for u in (uses, other_uses))
        shared, here, there = np.intersect1d(seen, other_seen, return_indices=True)
        contexts = np.sort(shared[np.argsort(-np.minimum(counts[here], other_counts[there]), kind="stable")[:CONTEXTS]])
        overlap = _profiles(one, uses, contexts)[rows] @ _profiles(other, other_uses, contexts)[columns].T
        likeness += (overlap + 0.03).log()
    return likeness


def _profiles(markers: _Markers, uses: tuple[np.ndarray, np.ndarray], contexts: np.ndarray) -> Tensor:
    """The root of each phrase's distribution over contexts, so that a dot product is their overlap."""
    known = np.isin(uses[1], contexts)
    cells = (uses[0][known], np.searchsorted(contexts, uses[1][known]))
    counts = csr_array((np.ones(known.sum(), np.float32), cells), shape=(len(markers.phrases), len(contexts)))
    return functional.normalize(torch.from_numpy(counts.toarray()).sqrt())


def _neutral_words_changed(old: list[Phrase], new: list[Phrase], critic: Critic, source: int, target: int) -> Tensor:
    """[old, new]: the words that a swap drops or adds, each counting less the more it marks its side's style."""
    ids = {word: at for at, word in enumerate(dict.fromkeys(word for phrase in old + new for word in phrase))}

    def holds(phrases: list[Phrase]) -> csr_array:
        cells = np.array([(row, ids[word]) for row, phrase in enumerate(phrases) for word in set(phrase)]).T
        return csr_array((np.ones(cells.shape[1], np.float32), tuple(cells)), shape=(len(phrases), len(ids)))

    singles = [(word,) for word in ids]
    dropping, adding = (
        (1 - strongest(singles, critic, s, t) / (3.5 * WEAK)).clip(0.25, 1.3).astype(np.float32)
        for s, t in ((source, target), (target, source))
    )
    before, after = holds(old), holds(new)
    kept = (before * (dropping + adding)) @ after.T
    return torch.from_numpy((before @ dropping)[:, None] + (after @ adding)[None] - kept.toarray())


def _best(scores: Tensor, old: list[Phrase], new: list[Phrase]) -> Swaps:
    values, columns = scores.topk(min(STAND_INS, len(new)))
    old, new = ([tuple(chinese.ungroup(phrase)) for phrase in side] for side in (old, new))
    return {
        phrase: [(new[column], value) for column, value in zip(row, found, strict=True) if new[column] != phrase]
        for phrase, row, found in zip(old, columns.tolist(), values.tolist(), strict=True)
    }
