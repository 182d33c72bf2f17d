from typing import Literal

from pydantic import Field

from retone.methods.seq2seq import settings


class Settings(settings.Settings):
    cell: Literal["lstm", "gru", "bigru"] = "lstm"
    attention: bool = False
    alpha: float = Field(1.0, ge=0)
    width: int = Field(300, ge=8, le=2048, multiple_of=2)
    batch_words: int = Field(1_400, ge=1)
    word_noise: float = Field(0.03, ge=0, lt=1)
    marker_noise: float = Field(0.35, ge=0, lt=1)
    gain: float | None = Field(None, gt=0, le=10)  # 1 is the paper's map. By default each sentence gets its own.
