from pydantic import Field

from retone.methods.seq2seq.settings import GruSettings


class Settings(GruSettings):
    word_noise: float = Field(0.1, ge=0, lt=1)
    adversary: float = Field(1.0, ge=0)
