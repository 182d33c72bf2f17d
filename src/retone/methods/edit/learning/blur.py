"""Vary each example whenever the student meets it, or it would learn a few pairs by heart and little else."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from retone.methods.edit.learning.examples import Example
from retone.methods.edit.student.script import KEEP, WRITE
from retone.text.tokens import is_lexical

STRANGE, HIDDEN = 0.15, 0.1  # Shares of the kept words, and of all of a source's.
NOVEL = 0.5  # How often a word that the pairs write only once stands for any word that they never write.


class Blur:
    def __init__(self, examples: Sequence[Example], words: list[str], strangers: list[str]) -> None:
        """`words` are those that the student can write, and `strangers` any words of the language."""
        self.unwritable, self.strangers = WRITE + len(words), strangers
        self.times = Counter(action for example in examples for action in example.script)

    def __call__(self, example: Example, rng: np.random.Generator) -> Example:
        fates = [action for action in example.script[:-1] if action < WRITE]
        source = [self._word(word, fate == KEEP, rng) for word, fate in zip(example.source, fates, strict=True)]
        return Example(source, [self._action(action, rng) for action in example.script], example.target)

    def _word(self, word: str, kept: bool, rng: np.random.Generator) -> str:
        """A word that the student has never met is to stay, and no edit is to hang on the words around it."""
        if rng.random() < HIDDEN:
            return ""
        if kept and is_lexical(word) and self.strangers and rng.random() < STRANGE:
            return self.strangers[rng.integers(len(self.strangers))]
        return word

    def _action(self, action: int, rng: np.random.Generator) -> int:
        """New text often needs a word that the student lacks. It must expect so, or it writes another in its place."""
        return self.unwritable if action >= WRITE and rng.random() < NOVEL / self.times[action] ** 2 else action
