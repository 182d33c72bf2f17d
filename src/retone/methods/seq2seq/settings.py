from pydantic import Field

from retone.methods import base


class Settings(base.Settings):
    vocabulary: int = Field(10_000, ge=16)
    epochs: float = Field(50, gt=0)
    steps: int | None = Field(None, ge=1)
    batch_words: int = Field(2_800, ge=1)
    learning_rate: float = Field(3e-3, gt=0, le=0.1)
    patience: int | None = Field(None, ge=1)
    word_noise: float = Field(0.0, ge=0, lt=1)
    marker_noise: float = Field(0.0, ge=0, lt=1)

    def word_limit(self, language: str) -> int:
        return self.max_words or {"en": 20, "zh": 14}[language]


class GruSettings(Settings):
    width: int = Field(512, ge=8, le=2048)
    word_width: int = Field(128, ge=8, le=2048)
    style_width: int = Field(128, ge=2, le=2048)
