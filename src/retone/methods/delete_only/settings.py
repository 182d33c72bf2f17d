from pydantic import Field

from retone.methods.seq2seq.settings import GruSettings


class Settings(GruSettings):
    threshold: float | None = Field(None, gt=1)  # By default 15, or less if that would leave many sentences unmarked.
    shortest_markers: bool = True  # Pass over a phrase that holds a shorter marker.
    epochs: float = Field(20, gt=0)
