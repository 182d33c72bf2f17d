from pydantic import Field

from retone.methods.seq2seq import settings


class Settings(settings.Settings):
    layers: int = Field(2, ge=1, le=24)
    width: int = Field(256, ge=8, le=2048, multiple_of=4)
    marker_noise: float = Field(0.35, ge=0, lt=1)
    gain: float | None = Field(None, gt=0, le=1_000)  # The paper's style weight. By default each sentence gets its own.
