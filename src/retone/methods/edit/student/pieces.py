"""Words as the pretrained encoder's word pieces."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np
from tokenizers import Tokenizer

from retone.methods.edit.grammar.mending import NOT
from retone.nn.batching import pad
from retone.text.tokens import NUMBER, SPAN, Words

FILE = "tokenizer.json"
MAX_PIECES = 4  # Of one word. The encoder needs only its gist: the word itself is copied.
_STAND_INS = {NUMBER: "2", SPAN: "x", NOT: "not"}


class Pieces:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        *_, self.closing = ends = tokenizer.encode("a").ids
        self.opening = ends[0]
        self.of_word = lru_cache(maxsize=100_000)(self._of_word)

    def _of_word(self, word: str) -> list[int]:
        text = _STAND_INS.get(word, word)[:100].encode("utf-8", "replace").decode()
        return self.tokenizer.encode(" " + text, add_special_tokens=False).ids[:MAX_PIECES] or [self.closing]

    def encode(self, sentences: Sequence[Words]) -> tuple[np.ndarray, np.ndarray]:
        """The pieces [batch, pieces], padded with -1, and each word's first one [batch, words + 2].

        The opening and closing marks count as a first and a last word.
        """
        rows, firsts = [], []
        for words in sentences:
            parts = list(map(self.of_word, words))
            rows.append([self.opening, *chain.from_iterable(parts), self.closing])
            firsts.append([0, *accumulate(map(len, parts), initial=1)])
        return pad(rows, -1), pad(firsts)
