from pydantic import Field

from retone.methods.seq2seq.settings import GruSettings


class Settings(GruSettings):
    adversary: float = Field(1.0, ge=0)
