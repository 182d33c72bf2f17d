"""Which sentences of an unpaired corpus to learn from."""

import re
from dataclasses import replace
from itertools import compress

import numpy as np

from retone.methods.base import Examples

ENOUGH_WORDS = 600_000  # For each style.
TWO_SIDED = 8  # A text that turns on a "but" counts as so many times as long.
_CONTRAST = re.compile(r"\b(?:but|(?:al)?though|however|except|但|虽|不 过|[可就只] 是|除 了|然 而)\b")


def favour_plain_texts(examples: Examples, short: int) -> Examples:
    """Thin out the sentences of long and of two-sided texts, as far as the corpus can spare them.

    A text has one label, which says little of any one sentence of a long text. Mild complaints, such as "a bit
    noisy", are even commoner beside the "but" of a good review than in a bad one.
    """
    kept = []
    for sentences, origins in zip(examples.sentences, examples.origins, strict=True):
        sizes = np.array(list(map(len, sentences)))
        contrasts = np.bincount(origins, [bool(_CONTRAST.search(" ".join(words))) for words in sentences])
        lengths = np.bincount(origins, sizes) * np.where(contrasts, TWO_SIDED, 1)
        # A sentence stays with a chance of (cutoff / its text's length) squared.
        needs = lengths[origins] * np.random.default_rng(0).random(len(sizes)) ** 0.5
        order = needs.argsort()
        enough = order[min(int(np.searchsorted(sizes[order].cumsum(), ENOUGH_WORDS)), len(order) - 1)]
        kept.append(list(compress(sentences, needs <= max(short, needs[enough]))))
    return replace(examples, sentences=kept)
