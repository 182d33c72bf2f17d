from typing import Any, ClassVar

from pydantic import Field

from retone.errors import unknown
from retone.methods import base

BY_LANGUAGE = {
    "en": {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "layers": 2, "glances": 1},
    # One layer of this encoder costs as much as fourteen glances, so only its embeddings are used.
    "zh": {"encoder": "google-bert/bert-base-chinese", "layers": 0, "glances": 3},
}


class Settings(base.Settings):
    learns_from_pairs: ClassVar[bool] = True

    encoder: str | None = None  # A hub id or a folder. Each language has a default.
    layers: int | None = Field(None, ge=0, le=48)
    glances: int | None = Field(None, ge=0, le=12)
    width: int = Field(256, ge=16, le=2048)
    epochs: float | None = Field(None, gt=0)
    rounds: int = Field(1, ge=0, le=10)
    targets: str | None = None  # The styles to learn to write, with commas between. By default, all.

    def word_limit(self, language: str) -> int:
        return self.max_words or {"en": 32, "zh": 40}[language]

    def resolved(self, language: str) -> dict[str, Any]:
        values = super().resolved(language)
        return values | {name: value for name, value in BY_LANGUAGE[language].items() if values[name] is None}

    def target_styles(self, styles: list[str]) -> list[str]:
        names = [name.strip() for name in self.targets.split(",")] if self.targets else styles
        if strays := [name for name in names if name not in styles]:
            raise unknown("style in targets:", strays[0], styles)
        return [style for style in styles if style in names]
