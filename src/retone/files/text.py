"""Plain text, line for line."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from retone.corpus.lines import TextSource
from retone.files.document import Batch, Document, Results, encoded, fields_of
from retone.rewriter import MAX_LINE, Rewrite
from retone.text.edits import apply_edits


class Lines(Document):
    """Some texts, a file, or else standard input."""

    def __init__(self, source: list[str] | Path | None, keeps_mark: bool) -> None:
        self.source, self.keeps_mark = source, keeps_mark
        self.unit = "text" if isinstance(source, list) else "line"
        self.mark = ""  # The byte order mark, until it is written.

    def batches(self) -> Iterator[Batch]:
        if isinstance(self.source, list):
            yield Batch(self.source, range(1, len(self.source) + 1), 1, ["\n"] * len(self.source))
            return
        size, seen = self.source.stat().st_size if self.source else 0, 0
        with self.source.open("rb") if self.source else nullcontext(sys.stdin.buffer) as stream:
            reader = TextSource(stream, self.source or "The input", MAX_LINE)  # type: ignore[arg-type]
            for lines in filter(None, reader.blocks()):
                if not seen and reader.has_mark and self.keeps_mark:
                    self.mark = "\ufeff"
                texts = [line.rstrip("\r\n") for line in lines]
                ends = [line[len(text) :] for line, text in zip(lines, texts, strict=True)]
                yield Batch(texts, range(seen + 1, seen + len(lines) + 1), size and reader.bytes_read / size, ends)
                seen += len(lines)

    def write(self, rewritten: Iterator[tuple[Batch, Results]], out: BinaryIO) -> None:
        """A line for each alternative, with its source's line end."""
        show = in_colour if wants_colour(out) else plain
        for batch, results in rewritten:
            lines = [
                (end or "\n").join(map(show, found)) + end for found, end in zip(results, batch.context, strict=True)
            ]
            # Bytes of an argument that are not UTF-8 go back as they came.
            out.write((self.mark + "".join(lines)).encode(errors="surrogateescape"))
            out.flush()
            self.mark = ""


def write_records(rewritten: Iterator[tuple[Batch, Results]], out: BinaryIO) -> None:
    """Each `Rewrite` as a line of JSON."""
    encode = json.JSONEncoder(ensure_ascii=False, default=fields_of).encode
    for _, results in rewritten:
        out.write(encoded("".join([encode(rewrite) + "\n" for found in results for rewrite in found])))
        out.flush()


def wants_colour(out: BinaryIO) -> bool:
    return out.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def plain(rewrite: Rewrite) -> str:
    return rewrite.text


def in_colour(rewrite: Rewrite) -> str:
    """What went is red and struck through; what came is green."""
    marked = (replace(edit, after=_paint(edit.before, "9;31") + _paint(edit.after, "32")) for edit in rewrite.edits)
    return apply_edits(rewrite.source, marked)


def _paint(text: str, code: str) -> str:
    return text and f"\x1b[{code}m{text}\x1b[0m"
