"""Score a model, and any folders of outputs, beside copying the input."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from retone.console import note
from retone.corpus.read import read_corpus
from retone.errors import RetoneError
from retone.evaluation.judges import get_judge
from retone.evaluation.metrics import Metrics, Statistics
from retone.evaluation.testset import Direction, read_directions
from retone.model import Model
from retone.text.lexicon import languages_of
from retone.text.tokens import tokenize

COPY = "copy the input"


@dataclass
class System:
    name: str
    outputs: list[str]  # Over all directions, in their order.
    statistics: Statistics = field(default_factory=dict)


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
    strength: float = 1.0,
    beam: int | None = None,
    judge: str = "bert",
    judge_model: str | None = None,
    perplexity: bool = True,
    fluency_model: str | None = None,
    device: str = "auto",
) -> Evaluation:
    """See `retone evaluate --help` for the arguments."""
    examples = read_corpus(corpus, paired=paired)
    folders = list(map(Path, outputs))
    directions = _covered(read_directions(Path(corpus), examples, split, source_style, to), model, folders)
    sources = [text for direction in directions for text in direction.texts]
    references = [row for direction in directions for row in direction.references]
    language = next(iter(languages_of(tokenize(text).words for text in sources[:: len(sources) // 500 + 1])), "en")

    systems = [_rewrite(model, directions, strength, beam)] if model else []
    for folder in folders:
        texts = [text for direction in directions for text in direction.read_parallel(folder / f"{direction.name}.txt")]
        systems.append(System(folder.resolve().name, texts))
    systems.append(System(COPY, sources))

    fluency = None
    if perplexity:
        from retone.evaluation.fluency import MODELS, Fluency

        fluency = Fluency(fluency_model or MODELS[language], device)
    classifier = get_judge(judge, examples, language, judge_model, device)
    metrics = Metrics(language)
    owners = np.repeat(np.arange(len(directions)), [len(direction.texts) for direction in directions])
    targets = np.array([examples.styles.index(direction.target) for direction in directions])[owners]
    for system in systems:
        system.statistics |= metrics.overlap(system.outputs, sources, references)
        system.statistics["accuracy"] = classifier.classify(system.outputs) == targets
        if fluency:
            system.statistics["perplexity"] = fluency.surprise(system.outputs)

    # The judge's own accuracy is on the inputs or, where they have no style, on dev.
    labelled = {d.source: d.texts for d in directions if d.source in examples.styles} or examples.dev
    right = [classifier.classify(texts) == examples.styles.index(style) for style, texts in labelled.items()]
    method = {
        "judge": judge,
        "judge_accuracy": round(100 * float(np.concatenate(right).mean()), 2),
        "bleu_signature": metrics.signature("ref_bleu" if references else "self_bleu"),
        "perplexity_measure": fluency and fluency.label,
    }
    rows = []
    for system in systems:
        overall = metrics.summarize(system.statistics)
        parts = [
            {
                "direction": direction.name,
                **metrics.summarize({k: v[owners == at] for k, v in system.statistics.items()}),
            }
            for at, direction in enumerate(directions)
        ]
        rows.append({"system": system.name, **overall, **method, "directions": parts})
    return Evaluation(rows, directions, systems)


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


def _rewrite(model: Model, directions: list[Direction], strength: float, beam: int | None) -> System:
    forced, default = [], []
    for direction in directions:
        source = direction.source if direction.source in model.styles else None
        search: dict[str, Any] = {"to": direction.target, "strength": strength, "beam": beam}
        forced += model.explain(direction.texts, source_style=source, min_confidence=0, **search)
        default += model.explain(direction.texts, **search)
    statistics = {
        "failed": np.array([rewrite.status == "failed" for rewrite in forced]),
        "rewritten_by_default": np.array([rewrite.status == "rewritten" for rewrite in default]),
    }
    return System(model.folder.resolve().name, [rewrite.text for rewrite in forced], statistics)
