"""Lessons for markers that the corpus seldom or never has.

A real sentence with "reliable" in it, with "unreliable" put in its place, shows the student how to rewrite that.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from retone.methods.edit.grammar import scope
from retone.methods.edit.grammar.mending import fix_articles
from retone.methods.edit.judging.critic import WEAK, Critic
from retone.methods.edit.study.mirror import Reflection
from retone.methods.edit.teaching.lessons import Pair
from retone.text.tokens import Words

MAX_SENTENCES = 150_000
COPIES = 6  # For each word and opposite.


def transplants(
    styles: Sequence[Sequence[Words]], reflections: list[Reflection], critic: Critic, rng: np.random.Generator
) -> list[Pair]:
    pairs = []
    for style, target in dict.fromkeys((found.style, found.target) for found in reflections):
        donors = defaultdict(list)
        for found in reflections:
            if found.style == style:
                donors[found.opposite].append(found.word)
        sentences = styles[target][:: len(styles[target]) // MAX_SENTENCES + 1]
        for word, hosts in _hosts(sentences, donors, critic, target, style).items():
            for donor in donors[word]:
                for at in rng.choice(len(hosts), min(COPIES, len(hosts)), replace=False).tolist():
                    real, markers = hosts[at]
                    swaps = {marker: donors[marker][rng.integers(len(donors[marker]))] for marker in markers}
                    swaps[word] = donor
                    pairs.append(Pair(fix_articles(real, [swaps.get(w, w) for w in real]), real, style, target))
    return pairs


def _hosts(
    sentences: Sequence[Words], donors: dict[str, list[str]], critic: Critic, style: int, other: int
) -> dict[str, list[tuple[Words, Words]]]:
    """For each word with donors, the sentences that have it and can be turned whole, with their markers."""
    sentences = [words for words in sentences if scope.NEGATORS.isdisjoint(words)]
    own, foreign = critic.review(sentences, style, other), critic.review(sentences, other, style)
    hosts = defaultdict(list)
    for words, evidence, residue in zip(sentences, own.by_sentence(), foreign.residue, strict=True):
        markers = [word for word, mark in zip(words, evidence, strict=True) if mark > WEAK]
        if not residue and all(marker in donors for marker in markers):
            for word in dict.fromkeys(word for word in words if word in donors):
                hosts[word].append((words, markers))
    return hosts
