"""One training run: its seed, its time budget, and the folder from which it can resume."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from retone.errors import RetoneError
from retone.store import read_json, write_json

IDENTITY = "run.json"
LOCK = "lock"


@dataclass
class Run:
    folder: Path
    seed: int = 0
    minutes: float | None = None
    device: str = "auto"
    started: float = field(default_factory=time.monotonic)
    steps: int = 0  # Of the optimizer, over the stages that have finished.

    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def seconds(self, share: float) -> float:
        """That share of the time that is left. Endless without a budget."""
        return math.inf if self.minutes is None else max(self.minutes * 60 - self.elapsed(), 0) * share

    @contextmanager
    def saving(self, name: str) -> Iterator[Path]:
        """Yield a path to write to. The file takes `name` only once it is whole."""
        draft = self.folder / f"{name}.draft"
        yield draft
        draft.replace(self.folder / name)
        write_json(draft, self.elapsed())
        draft.replace(self.folder / "elapsed.json")

    def once(self, name: str, compute: Callable[[], Any]) -> Any:
        """The JSON result of a stage, computed unless an interrupted run got that far."""
        path = self.folder / f"{name}.json"
        if not path.exists():
            result = compute()
            with self.saving(path.name) as draft:
                write_json(draft, result)
        return read_json(path)

    def begin(self, identity: dict[str, Any], resume: bool) -> None:
        """Start afresh, or go on with the run in the folder if it was the same job."""
        if not resume or not (self.folder / IDENTITY).exists():
            for file in [*self.folder.glob("*.json"), *self.folder.glob("*.pt")]:
                file.unlink()
        before = self.once(Path(IDENTITY).stem, lambda: identity)
        if different := [key for key in identity if identity[key] != before.get(key)]:
            raise RetoneError(
                f"Cannot resume: the run in {self.folder} had another {' and '.join(different)}. "
                "Repeat its command, or start again with --overwrite in place of --resume."
            )
        if resume and (self.folder / "elapsed.json").exists():
            # The time spent up to the checkpoint covers this start's reading of the corpus too.
            self.started = min(self.started, time.monotonic() - read_json(self.folder / "elapsed.json"))


def folder_for(out: Path, *, resume: bool, overwrite: bool) -> Path:
    """Where the run that is to make `out` keeps its checkpoints."""
    out = out.resolve()
    folder = out.with_name(out.name + ".partial")
    if (folder / IDENTITY).exists():
        if not (resume or overwrite):
            raise RetoneError(
                f"{folder} holds an unfinished run. Pass --resume to go on with it, or --overwrite to start again."
            )
    elif folder.exists() and any(file.name != LOCK and file.suffix != ".draft" for file in folder.iterdir()):
        raise RetoneError(f"{folder} is in the way: checkpoints go there. Move it, or choose another --out.")
    return folder
