"""How much of a sentence's content a rewrite loses or makes up.

A rarer word says more. It costs that much to drop or add, and less the more a word on the other side of the same
edit resembles it, style apart: "quick" for "slow" is nearly free, and "dry" for "quick" is not.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retone.methods.edit.frames import FRAME_WORDS, stem
from retone.methods.edit.opposites import Opposites
from retone.methods.edit.usage import Usage
from retone.text import chinese
from retone.text.edits import changes
from retone.text.tokens import Words

COMMON_WORDS = 4_000
ALIKE = 0.55  # A cosine at which one word would make up for another wholly.
NOT_ITS_OPPOSITE = 0.4  # The least share that is lost when a word with a known opposite becomes another.
FREE, LEAST, MOST = 4.0, 0.5, 6.0  # A word says its surprisal less the first, within the other two.


class Meaning:
    def __init__(self, usage: Usage, embed_words: Callable[[list[str]], Tensor], opposites: Opposites) -> None:
        self.vocabulary, self.opposites = usage.vocabulary, opposites
        counts = usage.counts() + 0.5
        rates = counts / counts.sum(0)
        self.says = (-np.log(rates.max(1)) - FREE).clip(LEAST, MOST)
        self.says[[at for word, at in self.vocabulary.ids.items() if word in FRAME_WORDS]] = LEAST
        leanings = torch.from_numpy(np.log(rates + 3e-6)).float()[:COMMON_WORDS]

        def without_style(vectors: Tensor) -> Tensor:
            vectors = functional.normalize(vectors - vectors[:COMMON_WORDS].mean(0))
            directions = torch.linalg.qr(vectors[:COMMON_WORDS].T @ leanings.diff(dim=1))[0]
            return functional.normalize(vectors - vectors @ directions @ directions.T)

        spaces = (usage.vectors, usage.trust), (embed_words(self.vocabulary.words), 1 - usage.trust)
        self.vectors = torch.cat([without_style(vectors) * share**0.5 for vectors, share in spaces], 1).numpy()
        self._swap = lru_cache(maxsize=200_000)(self._swap_cost)
        self._grouped = lru_cache(maxsize=100)(chinese.group)

    def changed(self, source: Words, rewrite: Words) -> float:
        old, new = self._grouped(tuple(source)), chinese.group(rewrite)
        return sum(self._swap(tuple(old[a:b]), tuple(new[c:d])) for a, b, c, d in changes(old, new))

    def _swap_cost(self, old: tuple[str, ...], new: tuple[str, ...]) -> float:
        lost, added = self.vocabulary.encode(list(old)), self.vocabulary.encode(list(new))
        left = 1 - (self.vectors[lost] @ self.vectors[added].T / ALIKE).clip(0, 1)
        for row, word in enumerate(old):
            if known := self.opposites.get(stem(word)):
                # An affix makes one opposite of several: "rude" is as good as "unfriendly".
                least = 0 if any(stem(word) in other or other in word for other in known) else NOT_ITS_OPPOSITE
                left[row] = np.where([stem(other) in known for other in new], 0, left[row].clip(least))
        return float(self.says[lost] @ left.min(1, initial=1) + self.says[added] @ left.min(0, initial=1))
