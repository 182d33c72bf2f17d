"""What is scored: a model's rewrites, or a folder of outputs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from retone.evaluation.testset import Direction
from retone.model import Model

COPY = "copy the input"


@dataclass
class System:
    name: str
    outputs: list[str]  # Over all directions, in their order.
    flags: dict[str, list[bool]] = field(default_factory=dict)  # What else is true of each text.


def folder_system(folder: Path, directions: list[Direction]) -> System:
    texts = [text for direction in directions for text in direction.read_parallel(folder / f"{direction.name}.txt")]
    return System(folder.resolve().name, texts)


def forced_rewrites(model: Model, directions: list[Direction], **search: Any) -> System:
    """Every text rewritten, however unsure the model is."""
    rewrites = []
    for direction in directions:
        source = direction.source if direction.source in model.styles else None
        rewrites += model.explain(direction.texts, direction.target, source_style=source, min_confidence=0, **search)
    failed = [rewrite.status == "failed" for rewrite in rewrites]
    return System(model.folder.resolve().name, [rewrite.text for rewrite in rewrites], {"failed": failed})


def rewritten_by_default(model: Model, directions: list[Direction], **search: Any) -> list[bool]:
    rewrites = (rewrite for d in directions for rewrite in model.explain(d.texts, d.target, **search))
    return [rewrite.status == "rewritten" for rewrite in rewrites]
