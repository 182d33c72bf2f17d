from pydantic import Field

from retone.methods.seq2seq.settings import GruSettings


class Settings(GruSettings):
    width: int = Field(500, ge=8, le=2048)
    style_width: int = Field(200, ge=2, le=2048)
    marker_noise: float = Field(0.5, ge=0, lt=1)
    adversary: float = Field(0.1, ge=0)
    transferred: float = Field(0.25, gt=0, le=1)  # The share of each batch that the discriminators see.
    temperature: float = Field(0.1, gt=0)
