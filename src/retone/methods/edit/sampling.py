"""Which sentences of an unpaired corpus to learn from."""

from dataclasses import replace
from itertools import compress

import numpy as np

from retone.methods.base import Examples

ENOUGH_WORDS = 600_000  # For each style.


def favour_short_texts(examples: Examples, short: int) -> Examples:
    """Thin out the sentences of long texts, as far as the corpus can spare them.

    A text has one label, and the longer it is, the less that says of any one of its sentences.
    """
    kept = []
    for sentences, lengths in zip(examples.sentences, examples.text_lengths, strict=True):
        sizes = np.array(list(map(len, sentences)))
        # A sentence stays with a chance of (cutoff / its text's length) squared.
        needs = np.array(lengths) * np.random.default_rng(0).random(len(sizes)) ** 0.5
        order = needs.argsort()
        enough = order[min(np.searchsorted(sizes[order].cumsum(), ENOUGH_WORDS), len(order) - 1)]
        kept.append(list(compress(sentences, needs <= max(short, needs[enough]))))
    return replace(examples, sentences=kept)
