"""What the pretrained encoder knows of words that the corpus lacks or seldom has.

"Grimy" lies near "dirty" and "filthy", so it is likely to mark their style, and to stand where they stand.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retone.methods.edit.grammar import scope
from retone.methods.edit.judging.critic import Critic
from retone.methods.edit.study.markers import THING, enter, keys_of
from retone.methods.edit.study.phrases import marks_by_style
from retone.methods.edit.study.polarity import TURNED
from retone.methods.edit.study.usage import Usage
from retone.text import chinese

FAMILIAR = (4, 30)  # A familiar word is one in a hundred thousand, with its count kept within these bounds.
MOST_FAMILIAR, MOST_RARE = 4_000, 22_000
SHARPNESS, RIDGE = 2.0, 0.5  # Of the kernel regression.
GAIN = 1.5  # The regression hedges.
LEAST_GUESS = 0.28  # Of a strong marker.
CHUNK = 2_000


@dataclass
class Kin:
    words: list[str]  # The familiar ones come first.
    familiar: int
    counts: Tensor  # [words]
    meanings: Tensor  # [words, width]: unit vectors.
    places: Tensor  # [words, width]: likewise, of the company that each word is likely to keep.
    marks: Tensor  # [words, styles]: how strongly each is likely to mark each style. A strong marker has about 1.
    counted: Tensor  # Likewise, by the critic's counts alone.

    @classmethod
    def learn(cls, usage: Usage, critic: Critic, more: Iterable[str], embed: Callable[[list[str]], Tensor]) -> Kin:
        """Fit the familiar words' marks and places to their meanings, and guess those of the rest and of `more`."""
        counts = dict(zip(usage.vocabulary.words, usage.counts().sum(1).tolist(), strict=True))
        least = np.clip(sum(counts.values()) / 100_000, *FAMILIAR)
        words = list(filter(_is_candidate, dict.fromkeys([*counts, *more])))
        familiar = max(1, min(MOST_FAMILIAR, sum(counts.get(word, 0) >= least for word in words)))
        words = words[: familiar + MOST_RARE]
        meanings, own = _centred(embed(words), familiar), torch.from_numpy(marks_by_style(words, critic))
        places = _centred(torch.from_numpy(usage.neighbours()[usage.vocabulary.encode(words[:familiar])]), familiar)
        known = meanings[:familiar]
        kernel = _kernel(known, known) + RIDGE * torch.eye(familiar)
        weights = torch.linalg.solve(kernel, torch.cat([own[:familiar], places], 1))
        guesses = torch.cat([_kernel(chunk, known) @ weights for chunk in meanings.split(CHUNK)])
        marks, places = guesses.tensor_split([own.shape[1]], 1)

        seen = torch.tensor([counts.get(word, 0) for word in words])
        doubt = (least / (least + seen))[:, None]
        marks = doubt * GAIN * marks + (1 - doubt) * (marks + own) / 2
        return cls(words, familiar, seen, meanings, functional.normalize(places), marks.float(), own)


def with_rare_markers(critic: Critic, kin: Kin) -> Critic:
    """The critic, with the guesses that are stronger than its counts and do not go against them."""
    words, own = kin.words[kin.familiar :], kin.counted[kin.familiar :].numpy()
    best, ranked = (column.numpy() for column in kin.marks[kin.familiar :].topk(2))
    styles, leads = ranked[:, 0], best[:, 0] - best[:, 1]
    leads = leads * np.where([chinese.part_of_speech(word) == "n" for word in words], THING, 1)
    chosen = (leads > np.maximum(LEAST_GUESS, own.max(1))) & (own.max(1) - own[np.arange(len(own)), styles] < 0.1)
    words = list(compress(words, chosen))
    unit = np.diag(critic.units.max(1))[styles[chosen]]
    marks = unit * leads[chosen, None].clip(max=1)
    critic = critic.widened(keys_of(words)[1])
    enter(critic, critic.marks, words, marks)
    enter(critic, critic.weights, words, marks)
    if critic.denied is not None:
        enter(critic, critic.denied, words, -TURNED * marks)
    return critic


def _is_candidate(word: str) -> bool:
    return word.isalpha() and scope.role(chinese.ungroup([word])) == scope.OTHER


def _centred(vectors: Tensor, familiar: int) -> Tensor:
    return functional.normalize(vectors - vectors[:familiar].mean(0))


def _kernel(rows: Tensor, columns: Tensor) -> Tensor:
    return (SHARPNESS * (rows @ columns.T - 1)).exp()
