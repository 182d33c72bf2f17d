"""Plain text, line for line."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import TextIO

from retone.console import progress
from retone.errors import RetoneError
from retone.files.streams import TextSource, whole_file
from retone.files.summary import Summary
from retone.options import Options
from retone.rewriter import Rewrite, Rewriter

# Rewritten as plain lines, these would lose their structure.
STRUCTURED = (".csv", ".tsv", ".json", ".parquet", ".xlsx", ".md", ".markdown")


def _as_json(rewrite: Rewrite) -> str:
    return json.dumps(rewrite.to_dict(), ensure_ascii=False)


def _format(results: Iterable[list[Rewrite]], ends: Iterable[str], as_json: bool) -> Iterator[str]:
    """A line for each alternative, with its source's line end."""
    for alternatives, end in zip(results, ends, strict=True):
        if as_json:
            yield "\n".join(map(_as_json, alternatives)) + "\n"
        else:
            yield (end or "\n").join(rewrite.text for rewrite in alternatives) + end


def rewrite_text(
    rewriter: Rewriter, options: Options, source: list[str] | Path | None, output: Path | None, as_json: bool
) -> Summary:
    """Rewrite some texts, a file or standard input, to a file or standard output."""
    rewriter.check(options)
    for path, refused in ((source, (*STRUCTURED, ".jsonl")), (output, STRUCTURED)):
        if isinstance(path, Path) and path.suffix.lower() in refused:
            raise RetoneError(
                f"{path}: rewrite reads plain text, one text a line, and writes plain text or .jsonl. "
                "For a table, pass its column to `Model.rewrite` in Python."
            )
    as_json |= output is not None and output.suffix.lower() == ".jsonl"
    summary = Summary()
    with ExitStack() as stack:
        sink: TextIO = sys.stdout
        if output:
            sink = stack.enter_context(stack.enter_context(whole_file(output)).open("w", encoding="utf-8", newline=""))
        if isinstance(source, list):
            sink.writelines(_format(summary.watch(rewriter.stream(source, options)), ["\n"] * len(source), as_json))
            return summary

        stream = stack.enter_context(source.open("rb")) if source else sys.stdin.buffer
        reader, size = TextSource(stream, source or "The input"), source.stat().st_size if source else 0  # type: ignore[arg-type]
        # A bar would be torn apart by results on the same screen.
        show = stack.enter_context(progress("rewriting") if size and not sink.isatty() else nullcontext())
        for number, lines in enumerate(reader.blocks()):
            if number == 0 and reader.has_mark and output and not as_json:
                sink.write("\ufeff")
            texts = [line.rstrip("\r\n") for line in lines]
            ends = [line[len(text) :] for line, text in zip(lines, texts, strict=True)]
            sink.writelines(_format(summary.watch(rewriter.stream(texts, options)), ends, as_json))
            sink.flush()
            if show:
                show(reader.bytes_read / size)
    return summary
