"""How much content a rewrite drops, and how much it makes up. Trading one word for another does neither."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from retone.methods.edit.judging.critic import Critic
from retone.methods.edit.rewriting.confidence import HAN_WORDS
from retone.text import chinese
from retone.text.edits import changes
from retone.text.tokens import Words, is_lexical

CONTENT = (4.5, 8.0)  # Minus the log of a word's rate: from grammar, which carries none, to a full word's worth.


def drift(critic: Critic, sources: Sequence[Words], rewrites: Sequence[Words], target: int) -> np.ndarray:
    """[2, rewrites]: the content dropped and the content made up, in words."""
    words = list({*chain(*sources, *rewrites)})
    rates = critic.rates(words)
    sizes = [HAN_WORDS if chinese.is_han(word) else is_lexical(word) for word in words]
    worth = np.interp(-np.log(rates.mean(1)), CONTENT, (0, 1)) * sizes
    # To drop a word of the old style, or to add one of the new, is the job itself.
    leaning = rates[:, target] / np.delete(rates, target, 1).max(1)
    columns = worth, worth * leaning.clip(max=1), worth / leaning.clip(1)
    content, missed, foreign = (dict(zip(words, column.tolist(), strict=True)).__getitem__ for column in columns)

    found = np.zeros((2, len(rewrites)))
    for at, (source, rewrite) in enumerate(zip(sources, rewrites, strict=True)):
        for start, end, new_start, new_end in changes(source, rewrite):
            old, new = source[start:end], rewrite[new_start:new_end]
            found[0, at] += max(0, sum(map(missed, old)) - sum(map(content, new)))
            found[1, at] += max(0, sum(map(foreign, new)) - sum(map(content, old)))
    return found
