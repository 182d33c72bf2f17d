"""What the first stage hands to the second: a run's outputs and timings, without its model."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel

from retone.evaluation.benchmark.plan import Recipe
from retone.evaluation.systems import System


class Record(BaseModel):
    recipe: Recipe
    data: str  # A fingerprint of the training texts and the inputs.
    settings: dict[str, Any]  # All of them, as the model saved them.
    training: dict[str, Any]
    dev_scores: dict[str, float]
    hardware: str
    training_seconds: float
    texts_per_second: float  # At strength 1.
    flags: dict[str, list[bool]]  # Likewise.
    outputs: dict[float, list[str]]  # For each strength.

    @property
    def system(self) -> System:
        return System(self.recipe.name, self.outputs[1], self.flags)


def fingerprint(value: Any) -> str:
    """The same on every machine."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
