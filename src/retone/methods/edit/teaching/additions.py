"""Lessons in adding a style to a sentence that has no marker to change.

"We had a great lunch" is still a sentence without "great". Turned round, that shows where such a word can go.
"""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from retone.methods.edit.grammar.mending import mend
from retone.methods.edit.judging.critic import WEAK
from retone.methods.edit.teaching.jury import Jury
from retone.methods.edit.teaching.lessons import Pair
from retone.text.tokens import Words

MAX_SENTENCES = 150_000
SHORTEST = 5  # Words that must be left.
STRONG = 3 * WEAK
MOST_LOSS = 1.2  # Of fit, and in gaps.


def additions(styles: Sequence[Sequence[Words]], jury: Jury) -> list[Pair]:
    directions = list(permutations(range(len(styles)), 2))
    samples = [style[:: len(style) * len(directions) // MAX_SENTENCES + 1] for style in styles]
    return [pair for other, style in directions for pair in _additions(samples[style], style, other, jury)]


def _additions(sentences: Sequence[Words], style: int, other: int, jury: Jury) -> list[Pair]:
    """Pairs from `other` to `style`: the sentences that can spare their one run of markers, without it and with it."""
    opinion = jury.critic.review(sentences, style, other)
    pairs = []
    for words, evidence in zip(sentences, opinion.by_sentence(), strict=True):
        marked = np.flatnonzero(evidence > WEAK)
        if evidence.max(initial=0) > STRONG and np.ptp(marked) < len(marked) <= len(words) - SHORTEST:
            pairs.append(Pair(mend(words, words[: marked[0]] + words[marked[-1] + 1 :]), words, other, style))
    if not pairs:
        return []
    bare, whole = [pair.source for pair in pairs], [pair.rewrite for pair in pairs]
    lost = jury.review(whole, other, style).fit - jury.review(bare, other, style).fit
    sound = np.maximum(lost, jury.gaps.cost(bare) - jury.gaps.cost(whole)) < MOST_LOSS
    return [pair for pair, kept in zip(pairs, sound, strict=True) if kept]
