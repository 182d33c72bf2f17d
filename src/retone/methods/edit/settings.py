from typing import ClassVar

from pydantic import Field

from retone.methods import base


class Settings(base.Settings):
    learns_from_pairs: ClassVar[bool] = True

    encoder: str | None = None  # A hub id or a folder. Each language has a default.
    layers: int | None = Field(None, ge=1, le=48)
    width: int = Field(256, ge=16, le=2048)
    epochs: float | None = Field(None, gt=0)
    rounds: int = Field(1, ge=0, le=10)

    def word_limit(self, language: str) -> int:
        return self.max_words or {"en": 32, "zh": 40}[language]
