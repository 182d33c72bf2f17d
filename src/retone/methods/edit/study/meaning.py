"""How much of a sentence's content a rewrite loses or makes up.

A rarer word says more. It costs that much to drop or add, and less the more a word on the other side of the same
edit resembles it, style apart: "quick" for "slow" is nearly free, and "dry" for "quick" is not.
"""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retone.methods.edit.grammar import scope
from retone.methods.edit.grammar.frames import FRAME_WORDS, stem, unframed
from retone.methods.edit.grammar.negation import HELPERS
from retone.methods.edit.study.opposites import Opposites
from retone.methods.edit.study.usage import Usage
from retone.text import chinese
from retone.text.edits import changes
from retone.text.tokens import Words

COMMON_WORDS = 4_000
ALIKE = 0.55  # A cosine at which one word would make up for another wholly.
NOT_ITS_OPPOSITE = 0.4  # The least share that is lost when a word with a known opposite becomes another.
SAME_PLACE, MISPLACED = 0.85, 4.0
FREE, LEAST, MOST = 4.0, 1.2, 6.0  # A word says its surprisal less the first, within the other two.
FACT = 5.0  # For dropping, making up or denying a word that only reports.
SMALL = 0.5  # What a grammatical word says.


class Meaning:
    def __init__(
        self,
        usage: Usage,
        embed_words: Callable[[list[str]], Tensor],
        opposites: Opposites,
        facts: Collection[str] = (),
    ) -> None:
        self.vocabulary, self.neighbours, self.opposites = usage.vocabulary, usage.neighbours(), opposites
        self.facts = {word for word in facts if not _is_grammatical(word)}
        counts = usage.counts() + 0.5
        rates = counts / counts.sum(0)
        self.grammatical = np.array(list(map(_is_grammatical, self.vocabulary.words)))
        self.says = np.where(self.grammatical, SMALL, (-np.log(rates.max(1)) - FREE).clip(LEAST, MOST))
        leanings = torch.from_numpy(np.log(rates + 3e-6)).float()[:COMMON_WORDS]

        def without_style(vectors: Tensor) -> Tensor:
            vectors = functional.normalize(vectors - vectors[:COMMON_WORDS].mean(0))
            directions = torch.linalg.qr(vectors[:COMMON_WORDS].T @ leanings.diff(dim=1))[0]
            return functional.normalize(vectors - vectors @ directions @ directions.T)

        spaces = (usage.vectors, usage.trust), (embed_words(self.vocabulary.words), 1 - usage.trust)
        self.vectors = torch.cat([without_style(vectors) * share**0.5 for vectors, share in spaces], 1).numpy()
        self._swap = lru_cache(maxsize=200_000)(self._swap_cost)
        self._grouped = lru_cache(maxsize=100)(self._whole_words)
        self._parts = lru_cache(maxsize=100_000)(self._known_parts)

    def changed(self, source: Words, rewrite: Words) -> float:
        old, new = self._grouped(tuple(source)), self._whole_words(rewrite)
        return sum(
            self._swap(tuple(old[a:b]), tuple(new[c:d])) + FACT * self._denies_a_fact(old[a:b], new[c : d + 1])
            for a, b, c, d in changes(old, new)
        )

    def _denies_a_fact(self, old: Words, new: Words) -> bool:
        """`new` goes on one word past the edit."""
        denied = any(word in self.facts and before[0] in scope.NEGATORS for before, word in pairwise(new))
        return denied and scope.NEGATORS.isdisjoint(chinese.ungroup(old))

    def _whole_words(self, words: Sequence[str]) -> Words:
        return [part for word in chinese.group(words) for part in self._parts(word)]

    def _known_parts(self, word: str) -> Words:
        return list(filter(None, unframed(word))) if stem(word) in self.vocabulary.ids else [word]

    def _swap_cost(self, old: tuple[str, ...], new: tuple[str, ...]) -> float:
        spelt = chinese.ungroup(old), chinese.ungroup(new)
        units = [unit for a, b, c, d in changes(*spelt) for unit in spelt[0][a:b] + spelt[1][c:d]]
        if all(map(_is_grammatical, units)):  # However the dictionary cuts 不好用, only 不 is new.
            return SMALL * len(changes(*spelt))
        lost, added = np.array(self.vocabulary.encode(list(old)), int), np.array(self.vocabulary.encode(list(new)), int)
        left = 1 - (self.vectors[lost] @ self.vectors[added].T / ALIKE).clip(0, 1)
        left[self.grammatical[lost, None] != self.grammatical[added]] = 1  # "No" is not made up for by "great".
        for row, word in enumerate(old):
            if known := self.opposites.get(stem(word)):
                # An affix makes one opposite of several: "rude" is as good as "unfriendly".
                least = 0 if any(stem(word) in other or other in word for other in known) else NOT_ITS_OPPOSITE
                left[row] = np.where([stem(other) in known for other in new], 0, left[row].clip(least))
            if chinese.is_han(word):  # The dictionary has 好评 as one word and 差评 as two.
                left[row, np.array([word in other or other in word for other in new], bool)] /= 2
        said = float(self.says[lost] @ left.min(1, initial=1) + self.says[added] @ left.min(0, initial=1))
        said += FACT * (self._loses_a_fact(old, new) + self._loses_a_fact(new, old))
        return said + MISPLACED * self._misplacement(lost[~self.grammatical[lost]], added[~self.grammatical[added]])

    def _loses_a_fact(self, old: Sequence[str], new: Sequence[str]) -> bool:
        unmatched = (word for word in old if word in self.facts and word not in "".join(new))
        return any(set(self.opposites.get(word, ())).isdisjoint(new) for word in unmatched)

    def _misplacement(self, lost: np.ndarray, added: np.ndarray) -> float:
        """How unlike the company is that the old and new words keep, as with a noun and the verb put in its place."""
        likeness = self.neighbours[lost] @ self.neighbours[added].T / 2
        return max(0.0, SAME_PLACE - float(likeness.max())) if likeness.size else 0.0


def _is_grammatical(word: str) -> bool:
    return word in FRAME_WORDS or word in HELPERS or scope.role(chinese.ungroup([word])) != scope.OTHER
