"""The `evaluate` command."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import retone
from retone.cli import shared
from retone.errors import RetoneError, needs_extra


def evaluate(
    corpus: Annotated[Path, Argument(help="A folder with train/, test/ and perhaps references/. Or a table.")],
    model: Annotated[str | None, Option(help="A model to score.")] = None,
    outputs: Annotated[list[Path] | None, Option(help="A folder of <source>-to-<target>.txt to score.")] = None,
    split: Annotated[str, Option(help="test or dev.")] = "test",
    source_style: shared.OnlyFrom = None,
    to: shared.OnlyTo = None,
    paired: shared.Paired = False,
    text: shared.TextColumn = None,
    label: shared.LabelColumn = None,
    style: shared.Styles = None,
    sheet: shared.Sheet = None,
    strength: shared.Strength = 1.0,
    beam: shared.Beam = None,
    judge: shared.Judge = "bert",
    judge_model: shared.JudgeModel = None,
    perplexity: shared.Perplexity = True,
    fluency_model: shared.FluencyModel = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a page with samples.")] = None,
    as_json: shared.JsonRows = False,
    device: shared.Device = "auto",
) -> None:
    """Score a model, or folders of outputs, on a corpus."""
    if not model and not outputs:
        raise RetoneError("There is nothing to score. Pass --model DIR or --outputs DIR.")
    from retone.files.streams import whole_file

    with needs_extra("train", "Evaluating"), ExitStack() as stack:
        from retone.evaluation import evaluate as scoring
        from retone.evaluation.report import fallback_notes, footnotes, html_report, table

        page = report and stack.enter_context(whole_file(report))
        result = scoring.evaluate(
            corpus,
            retone.load(model, device) if model else None,
            outputs or (),
            split=split,
            source_style=source_style,
            to=to,
            paired=paired,
            text=text,
            label=label,
            style=shared.lists("--style", style),
            sheet=sheet,
            strength=strength,
            beam=beam,
            judge=judge,
            judge_model=judge_model,
            perplexity=perplexity,
            fluency_model=fluency_model,
            device=device,
        )
        if page:
            page.write_text(html_report(result, f"{corpus.resolve().name}, {split} split"), encoding="utf-8")
    if as_json:
        print(json.dumps(result.rows, ensure_ascii=False, indent=2))
    else:
        shared.print_table(table(result.rows), footnotes(result.rows) + fallback_notes(result.rows))
