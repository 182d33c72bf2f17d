"""Score a model, and any folders of outputs, beside copying the input."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retone.console import note
from retone.corpus.labels import StyleLabels
from retone.errors import RetoneError
from retone.evaluation.scorer import Measures, Scorer
from retone.evaluation.systems import COPY, System, folder_system, forced_rewrites, rewritten_by_default
from retone.evaluation.testset import Direction, read_test_set
from retone.model import Model


@dataclass
class Evaluation:
    rows: list[dict[str, Any]]  # One for each system, with a row for each direction under "directions".
    directions: list[Direction]
    systems: list[System]


def evaluate(
    corpus: str | Path,
    model: Model | None = None,
    outputs: Sequence[str | Path] = (),
    *,
    split: str = "test",
    source_style: str | None = None,
    to: str | None = None,
    paired: bool = False,
    text: str | None = None,
    label: str | None = None,
    style: StyleLabels | None = None,
    sheet: str | None = None,
    strength: float = 1.0,
    beam: int | None = None,
    judge: str = "bert",
    judge_model: str | None = None,
    perplexity: bool = True,
    fluency_model: str | None = None,
    device: str = "auto",
) -> Evaluation:
    """See `retone evaluate --help` for the arguments."""
    examples, directions = read_test_set(
        Path(corpus), split, source_style, to, paired=paired, text=text, label=label, styles=style, sheet=sheet
    )
    folders = list(map(Path, outputs))
    directions = _covered(directions, model, folders)
    scorer = Scorer(examples, directions, Measures(judge, judge_model, perplexity, fluency_model), device)
    systems = [folder_system(folder, directions) for folder in folders] + [System(COPY, scorer.sources)]
    if model:
        system = forced_rewrites(model, directions, strength=strength, beam=beam)
        system.flags["rewritten_by_default"] = rewritten_by_default(model, directions, strength=strength, beam=beam)
        systems.insert(0, system)
    return Evaluation(list(map(scorer.row, systems)), directions, systems)


def _covered(directions: list[Direction], model: Model | None, folders: list[Path]) -> list[Direction]:
    """The directions that every system has."""
    covered = directions
    if model:
        covered = [direction for direction in covered if direction.target in model.targets]
        if not covered:
            targets = ", ".join(sorted({direction.target for direction in directions}))
            raise RetoneError(
                f"The model's styles ({', '.join(model.targets)}) include none of the corpus's ({targets})."
            )
    for folder in folders:
        wanted, covered = (
            covered,
            [direction for direction in covered if (folder / f"{direction.name}.txt").is_file()],
        )
        if not covered:
            raise RetoneError(f"{folder} has none of these files: {', '.join(d.name + '.txt' for d in wanted)}.")
    if missing := [direction.name for direction in directions if direction not in covered]:
        note(f"Left out, because not every system has them: {', '.join(missing)}.")
    return covered
