"""Extra care for a target that is only the absence of another style, as neutral is of toxic.

There a missed marker is the costly mistake, so one is also suspected behind stars and inside unknown words.
The student also learns to leave clean text alone, so that its wish to edit is a sign of the old style.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from retone.methods.edit.judging.critic import NOWHERE, WEAK, Critic
from retone.methods.edit.student.pieces import Pieces
from retone.text.tokens import Words

STRONG, SHORTEST = 0.6, 4  # What a marker must be to be looked for inside other words.


def markers_to_watch(
    critic: Critic, styles: Sequence[Sequence[Words]], target: int, words: list[str]
) -> list[str] | None:
    """The other styles' strong markers or, if the target has markers of its own, None."""

    def typical(style: int, against: int) -> float:
        sample = styles[style][:: len(styles[style]) // 1_000 + 1]
        return float(np.median(critic.review(sample, style, against).strongest()))

    sources = [style for style in range(len(styles)) if style != target]
    if any(typical(target, source) > WEAK or typical(source, target) < STRONG for source in sources):
        return None
    alone = [[NOWHERE, word, NOWHERE] for word in words]
    marks = np.max([critic.review(alone, source, target).strongest() for source in sources], 0)
    return [word for word, mark in zip(words, marks, strict=True) if mark > STRONG and len(word) >= SHORTEST]


class Watch:
    def __init__(self, markers: list[str], pieces: Pieces) -> None:
        self.markers, self.pieces = markers, pieces
        self._is_suspect = lru_cache(maxsize=100_000)(self._suspect)

    def _suspect(self, word: str) -> bool:
        if "*" in word.strip("*"):
            pattern = re.compile(re.escape(word[:40]).replace(r"\*", "."))
            return any(pattern.match(marker) for marker in self.markers)
        # A word that the encoder has whole, such as "hello", is a word in its own right.
        return any(marker in word for marker in self.markers) and len(self.pieces.of_word(word)) > 1

    def suspects(self, sentences: Sequence[Words]) -> np.ndarray:
        return np.array([sum(map(self._is_suspect, words)) for words in sentences])
