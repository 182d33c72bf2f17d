from typing import Literal

from pydantic import Field

from retone.methods.seq2seq import settings


class Settings(settings.Settings):
    alpha: float = Field(0.3, ge=0, le=1)
    walk_length: int = Field(10, ge=2, le=100)
    walks: int = Field(30, ge=1, le=1_000)  # From each node.
    embeddings: Literal["graph", "random"] = "graph"
    markers: Literal["graph", "counts", "none"] = "graph"  # What says which words to hide. The paper hides none.
    encoder: Literal["transformer", "rnn", "lstm", "gru"] = "transformer"
    layers: int = Field(4, ge=1, le=24)
    width: int = Field(300, ge=8, le=2048, multiple_of=4)
    epochs: float = Field(20, gt=0)
    learning_rate: float = Field(2e-3, gt=0, le=0.1)
    gain: float | None = Field(None, gt=0, le=10)  # How much to hide. By default each sentence gets its own.

    def word_limit(self, language: str) -> int:
        return self.max_words or {"en": 20, "zh": 32}[language]
