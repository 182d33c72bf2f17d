"""The `rewrite` command."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import retone
from retone.cli.shared import Beam, Device, Strength
from retone.console import note
from retone.errors import RetoneError


def rewrite(
    to: Annotated[str, Option(help="The style to rewrite into.")],
    texts: Annotated[
        list[str] | None, Argument(metavar="[TEXT]...", help="Without these: standard input.")
    ] = None,
    model: Annotated[str, Option(help="A model's folder.")] = "",
    source_style: Annotated[
        str | None, Option("--from", help="Take every sentence to be in this style.")
    ] = None,
    strength: Strength = 1.0,
    min_confidence: Annotated[
        float | None, Option(help="From 0 to 1: less sure rewrites are not used.")
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Exit with 3 if any text failed or is unsupported.")
    ] = False,
    alternatives: Annotated[
        int | None, Option(metavar="N", help="Give up to N rewrites of each text.")
    ] = None,
    beam: Beam = None,
    keep: Annotated[list[str] | None, Option(metavar="TERM", help="A term that must survive.")] = None,
    source: Annotated[Path | None, Option("--input", help="A file to rewrite.")] = None,
    output: Annotated[Path | None, Option(help="A file to write.")] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print status, confidence and edits, one object a line.")
    ] = False,
    device: Device = "auto",
) -> None:
    """Rewrite texts, a file or standard input into a style."""
    from retone.files import text
    from retone.files.streams import TextSource, whole_file
    from retone.files.summary import Summary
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
    opened, summary = retone.load(model, device), Summary()
    opened.check(options)
    with ExitStack() as stack:
        sink = (
            stack.enter_context(
                stack.enter_context(whole_file(output)).open("w", encoding="utf-8", newline="")
            )
            if output
            else sys.stdout
        )
        blocks = (
            [[t + "\n" for t in texts]]
            if texts
            else TextSource(
                stack.enter_context(source.open("rb")) if source else sys.stdin.buffer, source or "The input"
            ).blocks()
        )
        for block in text.rewrite_lines(
            blocks,
            lambda t: summary.watch(opened.stream(t, options)),
            text.as_json if as_json else text.as_text,
        ):
            sink.write(block)
            sink.flush()
    if summary.problems or not texts:
        note(str(summary))
    if strict and summary.problems:
        raise Exit(3)
