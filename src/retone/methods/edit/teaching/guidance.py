"""Real pairs that come with an unpaired corpus. The more there are, the more the student is trusted over the critic."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from retone.methods.edit.rewriting.taste import Taste
from retone.methods.edit.teaching.lessons import Pair, without_mark
from retone.text.sentences import at_every_pause
from retone.text.tokens import Words

HALF_TRUSTED = 8_000  # Pairs, with each direction counted.
OUTNUMBER, MOST_REPEATS = 1.5, 4  # Real pairs are repeated until they outnumber the made ones so far.
DONE, HALF_DONE = 0.15, 0.25  # Shares of the pairs.
STRESS = 4
TRUSTING = {"edit": -0.8, "delete": -0.3, "style": 1.8, "fit": 0.35}


@dataclass
class Guidance:
    pairs: list[Pair]

    @property
    def trust(self) -> float:
        """From 0, without pairs, towards 1."""
        return len(self.pairs) / (len(self.pairs) + HALF_TRUSTED)

    def between(self, without: float, with_plenty: float) -> float:
        return without + (with_plenty - without) * self.trust

    def shift(self, taste: Taste) -> Taste:
        weights: dict = {key: round(self.between(getattr(taste, key), to), 2) for key, to in TRUSTING.items()}
        return replace(taste, trust=round(self.trust, 2), **weights)

    def stressed(self, style: int) -> list[Words]:
        """For the critic and the ear to meet again. In pairs only the style differs, and in a corpus topics do too."""
        sides = (side for old, new, *styles in self.pairs for side in zip(styles, (old, new), strict=True))
        return list(map(list, dict.fromkeys(tuple(words) for own, words in sides if own == style))) * STRESS

    def lessons(self, made: int, rng: np.random.Generator) -> list[Pair]:
        """What to learn beside so many made pairs.

        A real pair flips every opinion, so a student could get by with flipping whatever it meets. Some therefore
        start with a clause already rewritten, some with nothing left to do, and some have no style at all.
        """
        pairs = self.pairs * min(MOST_REPEATS, math.ceil(OUTNUMBER * made / max(1, len(self.pairs))))
        varied = [_half_done(pair, rng) if rng.random() < HALF_DONE else pair for pair in pairs]
        done = [pair._replace(source=pair.rewrite) for pair in pairs if rng.random() < DONE]
        return varied + done + [lesson for pair in pairs for lesson in _styleless(pair)]


def _styleless(pair: Pair) -> Iterator[Pair]:
    """Each clause that the pair leaves as it is, as a sentence of its own."""
    new = at_every_pause(pair.rewrite)
    for clause in at_every_pause(pair.source):
        if clause in new:
            words = [*without_mark(clause), *pair.source[len(without_mark(pair.source)) :]]
            yield pair._replace(source=words, rewrite=words)


def _half_done(pair: Pair, rng: np.random.Generator) -> Pair:
    old, new = at_every_pause(pair.source), at_every_pause(pair.rewrite)
    if len(old) != len(new):
        return pair
    done = rng.integers(len(old))
    source = [word for at, clause in enumerate(old) for word in (new[at] if at == done else clause)]
    return pair if source == pair.rewrite else pair._replace(source=source)
