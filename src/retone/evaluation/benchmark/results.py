"""The second stage: score the records, and the corpus's peers. No score is computed twice."""

import json
import re
from collections.abc import Callable
from dataclasses import astuple, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from retone.console import note, progress
from retone.errors import RetoneError
from retone.evaluation import judges
from retone.evaluation.benchmark.record import Record, fingerprint
from retone.evaluation.scorer import Scorer
from retone.evaluation.systems import COPY, System, folder_system
from retone.evaluation.testset import Direction
from retone.files.streams import write_whole
from retone.store import read_json

SCORING = 1  # Raise it when scores are computed differently, so that cached ones are not used.


@dataclass
class Results:
    rows: list[dict[str, Any]]  # As `evaluate` gives them, with each run's recipe, timings and curve. Copying is last.
    peers: list[dict[str, Any]]
    systems: list[System]
    directions: list[Direction]


class CachedScorer:
    def __init__(self, scorer: Scorer) -> None:
        self.scorer, self.folder = scorer, judges.cache_folder() / "scores"
        self.folder.mkdir(parents=True, exist_ok=True)
        inputs = list(map(astuple, scorer.directions))
        # A release may cut words differently, and TextCNN is then trained again.
        judge = [version("retone"), judges.RECIPE, scorer.corpus.checksum()]
        judge += [scorer.measures.judge, scorer.measures.judge_model]
        self._context = fingerprint([SCORING, judge, inputs])

    def row(self, system: System) -> dict[str, Any]:
        key = [astuple(self.scorer.measures), system.outputs, system.flags]
        return self._once(key, lambda: self.scorer.row(system)) | {"system": system.name}

    def point(self, outputs: list[str]) -> dict[str, Any]:
        return self._once(outputs, lambda: self.scorer.point(outputs))

    def _once(self, key: Any, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        path = self.folder / f"{fingerprint([self._context, key])}.json"
        if not path.exists():
            write_whole(path, json.dumps(compute()))
        return read_json(path)


def read_peers(folder: Path, directions: list[Direction]) -> list[System]:
    """Each folder of outputs that covers every direction."""
    peers = []
    for peer in sorted(path for path in folder.glob("[!.]*") if path.is_dir()):
        try:
            peers.append(folder_system(peer, directions))
        except (RetoneError, FileNotFoundError) as error:
            note(f"Left out the peer {peer.name}: {error}")
    return peers


def score(records: list[Record], peers: list[System], scorer: Scorer) -> Results:
    cached, records = CachedScorer(scorer), sorted(records, key=_natural_order)
    rows, points, total = [], [], len(records) + len(peers)
    with progress("Scoring") as advance:
        for record in records:
            curve = [{"strength": at, **cached.point(outputs)} for at, outputs in sorted(record.outputs.items())]
            facts = record.model_dump(exclude={"data", "flags", "outputs"})
            rows.append(cached.row(record.system) | facts | {"curve": curve})
            advance(len(rows) / total)
        for peer in peers:
            points.append({"system": peer.name, **cached.point(peer.outputs)})
            advance((len(rows) + len(points)) / total)
    rows.append(cached.row(System(COPY, scorer.sources)))
    points.sort(key=lambda point: -point.get("g", point["mean"]))
    return Results(rows, points, [record.system for record in records], scorer.directions)


def _natural_order(record: Record) -> list[Any]:
    """By method and name, with width=64 before width=128."""
    parts = re.split(r"(\d+(?:\.\d+)?)", record.recipe.name.casefold())
    return [record.recipe.method, *(float(part) if at % 2 else part for at, part in enumerate(parts))]
