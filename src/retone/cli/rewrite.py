"""The `rewrite` command."""

import signal
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import retone
from retone.cli.shared import Beam, Device, Sheet, Strength
from retone.console import note
from retone.errors import RetoneError


def rewrite(
    to: Annotated[str, Option(help="The style to rewrite into.")],
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", help="Without these: standard input.")] = None,
    model: Annotated[
        str | None, Option(help="A folder or a built-in name. By default, picked by style and language.")
    ] = None,
    source_style: Annotated[str | None, Option("--from", help="Take every sentence to be in this style.")] = None,
    strength: Strength = 1.0,
    min_confidence: Annotated[float | None, Option(help="From 0 to 1: less sure rewrites are not used.")] = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 3 if any text failed or is unsupported.")] = False,
    alternatives: Annotated[int | None, Option(metavar="N", help="Give up to N rewrites of each text.")] = None,
    beam: Beam = None,
    keep: Annotated[list[str] | None, Option(metavar="TERM", help="A term that must survive.")] = None,
    source: Annotated[Path | None, Option("--input", help="Text, Markdown, a table, or a folder of them.")] = None,
    output: Annotated[Path | None, Option(help="A file, whose extension picks the format, or a folder.")] = None,
    column: Annotated[str | None, Option(help="The table's column to rewrite.")] = None,
    sheet: Sheet = None,
    as_json: Annotated[bool, Option("--json", help="Print status, confidence and edits, one object a line.")] = False,
    workers: Annotated[int | None, Option(metavar="N", help="Spread the work over N processes.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Spread the work over a Dask cluster.")] = None,
    device: Device = "auto",
) -> None:
    """Rewrite texts, a file, a folder or standard input into a style."""
    from retone.builtin import ByLanguage
    from retone.files.api import run
    from retone.files.job import Job
    from retone.files.pipeline import Runner
    from retone.options import Options

    if texts and source:
        raise RetoneError("Give either TEXT or --input, not both.")
    options = Options.parse(
        to=to,
        source_style=source_style,
        strength=strength,
        min_confidence=min_confidence,
        alternatives=alternatives,
        beam=beam,
        keep=keep,
    )
    rewriter = ByLanguage(to) if model is None else retone.load(model, device)
    rewriter.check(options)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that no draft is left behind.
    runners: AbstractContextManager[Runner] = nullcontext(Runner(rewriter))
    if workers not in (None, 1) or scheduler is not None:
        from retone.cluster import connect

        runners = connect(rewriter, workers=workers, scheduler=scheduler, device=device)
    with runners as runner:
        summary = run(runner, Job(texts or source, output, options, column, sheet, as_json))
    if not texts or summary.counts["rewritten"] < len(texts):
        note(str(summary))
    if strict and summary.problems:
        raise Exit(3)
