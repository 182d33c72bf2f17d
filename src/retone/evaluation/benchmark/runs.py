"""The first stage: train each model and keep what it writes. It needs no judge.

A run's record, in `runs/`, is small and is all that scoring needs. Its model lies apart, in `models/`.
"""

import json
import shutil
import time
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from pydantic import ValidationError

from retone import api, methods, store
from retone.console import note
from retone.corpus.read import Corpus
from retone.errors import RetoneError
from retone.evaluation.benchmark.plan import Recipe
from retone.evaluation.benchmark.record import Record, fingerprint
from retone.evaluation.systems import forced_rewrites, rewritten_by_default
from retone.evaluation.testset import Direction
from retone.files.streams import write_whole
from retone.model import Model
from retone.nn.device import describe, pick_device


@dataclass
class Runs:
    folder: Path
    corpus: Corpus
    directions: list[Direction]
    device: str = "auto"

    @cached_property
    def data(self) -> str:
        inputs = [(direction.name, direction.texts) for direction in self.directions]
        return fingerprint([self.corpus.train, self.corpus.paired, inputs])

    def records(self) -> list[Record]:
        return list(map(self._read, sorted((self.folder / "runs").glob("[!.]*.json"))))

    def _read(self, path: Path) -> Record:
        try:
            record = Record.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise RetoneError(f"{path} is not a whole record of a run. Copy it again, or delete it.") from error
        if record.data != self.data:
            raise RetoneError(
                f"{path} was made from other texts. Give the corpus, --split, --from, --to and --paired "
                "that it had, or choose another --out."
            )
        return record

    def _finished(self, recipe: Recipe) -> Record | None:
        path = self.folder / "runs" / f"{recipe.slug}.json"
        record = self._read(path) if path.exists() else None
        if record and record.recipe != recipe:
            before = record.recipe.model_dump(exclude={"name"})
            changed = ", ".join(f"{key} {value}" for key, value in before.items() if value != getattr(recipe, key))
            raise RetoneError(
                f"{self.folder} already has a run named {record.recipe.name!r}, with {changed}. "
                f"Name this one with --variant, choose another --out, or delete {path}."
            )
        return record

    def _check_targets(self, recipe: Recipe) -> None:
        targets = methods.parse_settings(recipe.method, recipe.settings).target_styles(self.corpus.styles)
        if lacking := [direction.target for direction in self.directions if direction.target not in targets]:
            raise RetoneError(f"{recipe.name} would not learn to write {lacking[0]!r}. Pass --to {targets[0]}.")

    def complete(self, recipes: Sequence[Recipe], strengths: Sequence[float]) -> list[str]:
        """Do each run that is neither done nor held by another process. Return the names of those that failed."""
        pick_device(self.device)
        # Refuse a clash now, not after hours of other runs.
        self.records()
        for recipe in recipes:
            self._finished(recipe)
            self._check_targets(recipe)
        failed = []
        for number, recipe in enumerate(recipes, 1):
            for part in ("runs", "models"):
                (self.folder / part).mkdir(parents=True, exist_ok=True)
            title = f"Run {number} of {len(recipes)}, {recipe.name}"
            try:
                with FileLock(self.folder / "models" / f"{recipe.slug}.lock", timeout=0):
                    self._complete(recipe, strengths, title)
            except Timeout:
                note(f"{title}: another process has it.")
            except Exception as error:  # One run's end, say for want of memory, must not cost the others.
                note(f"{title} failed: {error if isinstance(error, RetoneError | OSError) else traceback.format_exc()}")
                failed.append(recipe.name)
        return failed

    def _complete(self, recipe: Recipe, strengths: Sequence[float], title: str) -> None:
        record, out = self._finished(recipe), self.folder / "models" / recipe.slug
        trained = self._began(recipe, out) and (out / store.CONFIG).exists()
        missing = [strength for strength in strengths if strength not in (record.outputs if record else [1])]
        if record and not (missing and trained):
            note(f"{title}: done before{', and its model is not here for further strengths' * bool(missing)}.")
            return
        note(f"{title}.")
        model, seconds = (Model(out, self.device), None) if trained else self._train(recipe, out)
        record = record or self._measure(recipe, model, seconds or 60 * model.config.training["minutes"])
        for strength in missing:
            system = forced_rewrites(model, self.directions, strength=strength, beam=recipe.beam)
            record.outputs[strength] = system.outputs
        write_whole(self.folder / "runs" / f"{recipe.slug}.json", record.model_dump_json())

    def _began(self, recipe: Recipe, out: Path) -> bool:
        """Whether the model at `out`, or its checkpoint, is this recipe's."""
        return _stamp(out).exists() and store.read_json(_stamp(out)) == [self.data, recipe.model_dump()]

    def _train(self, recipe: Recipe, out: Path) -> tuple[Model, float | None]:
        """The model, and its training time if that was all in one go."""
        resume = self._began(recipe, out)
        if not resume:
            for folder in (out, out.with_name(f"{out.name}.partial")):
                if folder.exists() and not _stamp(out).exists():
                    raise RetoneError(f"{folder} was not made by a benchmark. Move it, or choose another --out.")
                shutil.rmtree(folder, ignore_errors=True)
            write_whole(_stamp(out), json.dumps([self.data, recipe.model_dump()]))
        # What a process does only once, importing and waking the device, must not count against its first run.
        methods.module(recipe.method, "training")
        torch.optim.AdamW([torch.zeros(1, device=pick_device(self.device), requires_grad=True)])
        paired = self.corpus.paired and methods.parse_settings(recipe.method, recipe.settings).learns_from_pairs
        corpus, options = replace(self.corpus, paired=paired), recipe.model_dump(exclude={"name", "beam"})
        started = time.monotonic()
        model = api.train(corpus, out, **options, device=self.device, resume=resume)
        return model, None if resume else time.monotonic() - started

    def _measure(self, recipe: Recipe, model: Model, training_seconds: float) -> Record:
        # This pass also warms the model up for the one that is timed.
        by_default = rewritten_by_default(model, self.directions, beam=recipe.beam)
        started = time.perf_counter()
        system = forced_rewrites(model, self.directions, beam=recipe.beam)
        seconds = time.perf_counter() - started
        return Record(
            recipe=recipe,
            data=self.data,
            settings=model.config.settings,
            training=model.config.training,
            dev_scores=model.config.scores,
            hardware=describe(pick_device(self.device)),
            training_seconds=round(training_seconds, 1),
            texts_per_second=round(len(system.outputs) / seconds, 1),
            flags=system.flags | {"rewritten_by_default": by_default},
            outputs={1: system.outputs},
        )


def _stamp(model: Path) -> Path:
    return model.with_name(f"{model.name}.recipe")
