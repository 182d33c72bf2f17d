"""The `benchmark` command."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from retone.cli import shared
from retone.console import note
from retone.errors import RetoneError, needs_extra


def benchmark(
    corpus: Annotated[Path, Argument(help="A corpus, as for train. It may have test/, references/ and peers/.")],
    out: Annotated[Path, Option(help="The folder for models and results. Runs that it holds are not repeated.")],
    methods: Annotated[str | None, Option(metavar="A,B,...", help="The methods to train, or all.")] = None,
    sweep: Annotated[list[str] | None, Option(metavar="KEY=A,B,...", help="Repeat it for a grid.")] = None,
    variant: Annotated[
        list[str] | None, Option(metavar='"NAME: METHOD KEY=VALUE ..."', help="A run with its own name and settings.")
    ] = None,
    settings: shared.Assignments = None,
    minutes: Annotated[float | None, Option(help="The time budget of each run's training.")] = None,
    seed: shared.Seed = 0,
    beam: shared.Beam = None,
    strengths: Annotated[str, Option(help="The points of each run's curve. 1 is always one.")] = "0.5,0.75,1,1.25,1.5",
    split: Annotated[str | None, Option(help="test or dev. By default test, if the corpus has it.")] = None,
    source_style: shared.OnlyFrom = None,
    to: shared.OnlyTo = None,
    paired: shared.Paired = False,
    text: shared.TextColumn = None,
    label: shared.LabelColumn = None,
    style: shared.Styles = None,
    sheet: shared.Sheet = None,
    score: Annotated[bool, Option(help="With --no-score, stop after training and rewriting.")] = True,
    judge: shared.Judge = "bert",
    judge_model: shared.JudgeModel = None,
    perplexity: shared.Perplexity = True,
    fluency_model: shared.FluencyModel = None,
    peers: Annotated[bool, Option(help="On the test split, score the corpus's peers/ too.")] = True,
    as_json: shared.JsonRows = False,
    device: shared.Device = "auto",
) -> None:
    """Train and compare methods or settings on a corpus."""
    with needs_extra("train", "Benchmarking"):
        from retone.evaluation.benchmark import plan
        from retone.evaluation.benchmark.runs import Runs
        from retone.evaluation.testset import read_test_set

        if score:  # Before the training, so that a missing package or a wrong --judge shows at once.
            from retone.evaluation.benchmark import report
            from retone.evaluation.scorer import Measures, Scorer

            measures = Measures(judge, judge_model, perplexity, fluency_model)

    common = {"minutes": minutes, "seed": seed, "beam": beam} | shared.assignments("--set", settings)
    only_report = not (methods or variant or sweep or settings) and any(out.glob("runs/*.json"))
    variants = [] if only_report else plan.variants(methods, variant or [])
    recipes, curve = plan.plan(variants, common, shared.lists("--sweep", sweep)), plan.strengths(strengths)
    split = split or ("test" if (corpus / "test").is_dir() else "dev")
    reading = {"text": text, "label": label, "styles": shared.lists("--style", style), "sheet": sheet}
    runs = Runs(out, *read_test_set(corpus, split, source_style, to, paired=paired, **reading), device)
    try:
        failed = runs.complete(recipes, curve)
        if score and runs.records():
            scorer = Scorer(runs.corpus, runs.directions, measures, device)
            others = corpus / "peers" if peers and split == "test" else None
            results = report.publish(runs, others, scorer, f"{corpus.resolve().name}, {split} split")
            if as_json:
                print(json.dumps(results.rows, ensure_ascii=False, indent=2))
            else:
                shared.print_table(report.table(results), report.footnotes(results))
    except KeyboardInterrupt:
        note("\nStopped. To go on, repeat the command.")
        raise Exit(130) from None
    if failed:
        raise RetoneError(f"These runs failed: {', '.join(failed)}. Repeating the command tries only them again.")
