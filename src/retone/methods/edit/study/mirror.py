"""Opposites by meaning: with the direction of the style taken out, "useless" lies beside "useful".

This needs no use of a word in the corpus. It does not serve for Chinese, where words that share a character lie
together whatever they mean.
"""

from typing import NamedTuple

import torch
from torch.nn import functional

from retone.methods.edit.judging.critic import Critic
from retone.methods.edit.study.kin import LEAST_GUESS, Kin
from retone.text import chinese

LEAST_LEANING, ENOUGH_LEANING = 0.12, 0.4  # Of the opposite, the other way.
PLACE, LEANING, COMMONNESS, HUB = 0.4, 0.4, 0.015, 0.3  # The weights of what picks one, beside its meaning.
NEIGHBOURS = 10  # A word that is near to so many is a hub, and the opposite of none.
LIKELY, SURE = 0.63, 0.72  # The least scores, for a rare word and for a familiar one, which has other lessons.
RUNNERS_UP, CLOSE = 2, 0.06


class Reflection(NamedTuple):
    word: str
    opposite: str  # A familiar word.
    style: int
    target: int


def reflect(kin: Kin, critic: Critic) -> list[Reflection]:
    """The likely opposites of the markers of the two styles that differ most, if those styles are opposites."""
    if critic.denied is None:
        return []
    one, other = critic.poles()
    leanings = kin.marks[:, one] - kin.marks[:, other]
    direction = functional.normalize(leanings[: kin.familiar].clamp(-0.6, 0.6) @ kin.meanings[: kin.familiar], dim=0)
    meanings = functional.normalize(kin.meanings - (kin.meanings @ direction)[:, None] * direction)
    spelt = torch.tensor([not chinese.is_han(word) for word in kin.words])
    found = []
    for style, target, own in (one, other, leanings * spelt), (other, one, -leanings * spelt):
        rows = torch.nonzero(own > LEAST_GUESS)[:, 0]
        columns = torch.nonzero(-own[: kin.familiar] > LEAST_LEANING)[:, 0]
        likeness = meanings[rows] @ meanings[columns].T
        scores = (
            likeness
            + PLACE * kin.places[rows] @ kin.places[columns].T
            + LEANING * (-own[columns]).clamp_max(ENOUGH_LEANING)
            + COMMONNESS * kin.counts[columns].log()
            - HUB * likeness.topk(min(NEIGHBOURS, len(rows)), 0)[0].mean(0)
        )
        best, chosen = scores.topk(min(1 + RUNNERS_UP, len(columns)))
        least = torch.where(rows < kin.familiar, SURE, LIKELY)[:, None]
        for row, rank in torch.nonzero((best > least) & (best > best[:, :1] - CLOSE)).tolist():
            word, opposite = kin.words[rows[row]], kin.words[columns[chosen[row, rank]]]
            found.append(Reflection(word, opposite, style, target))
    return found
