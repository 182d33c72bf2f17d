"""Markdown: the prose of paragraphs and headings is rewritten, and all else is copied."""

import io
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import BinaryIO

from retone.corpus.files import detect_encoding
from retone.errors import RetoneError
from retone.files.document import Batch, Document, Results, batched
from retone.files.markdown.parser import PARSER
from retone.files.markdown.prose import Prose
from retone.files.text import in_colour, plain, wants_colour

MAX_BYTES = 10_000_000
# YAML or TOML. A rule with an empty line and prose under it is no front matter.
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+) *(?=\r?\n?\S|\s+[\w-]+ *[:=])[\r\n].*?(?<=[\r\n])(?:\1|\.\.\.) *(?![^\r\n])", re.S
)
# A task's box, a footnote's label and an alert's kind must stay at the start.
_LABEL = re.compile(r"\[[ xX]\]\s+|\[\^[^\]\s]+\]:\s*|\[!\w+\][+-]?\s*")


class Markdown(Document):
    def __init__(self, path: Path, keeps_mark: bool) -> None:
        if path.stat().st_size > MAX_BYTES:
            raise RetoneError(f"{path} has more than {MAX_BYTES:,} bytes, the limit for Markdown. Split it.")
        data = path.read_bytes()
        text = data.decode(detect_encoding(data, path))
        self.text = text.removeprefix("\ufeff")
        self.mark = "\ufeff" * (keeps_mark and text != self.text)

    def batches(self) -> Iterator[Batch]:
        blocks = list(_blocks(self.text))
        for span, texts in batched(prose.text for _, prose in blocks):
            part = blocks[span.start : span.stop]
            yield Batch(
                texts, [line for line, _ in part], span.stop / max(len(blocks), 1), [prose for _, prose in part]
            )

    def restore(self, batch: Batch, results: Results) -> Results:
        return [list(map(prose.restore, found)) for prose, found in zip(batch.context, results, strict=True)]

    def write(self, rewritten: Iterator[tuple[Batch, Results]], out: BinaryIO) -> None:
        show, done = in_colour if wants_colour(out) else plain, 0
        out.write(self.mark.encode())
        for batch, results in rewritten:
            for prose, (best, *_) in zip(batch.context, results, strict=True):
                out.write((self.text[done : prose.start] + show(best)).encode())
                done = prose.start + len(prose.source)
        out.write(self.text[done:].encode())


def _blocks(text: str) -> Iterator[tuple[int, Prose]]:
    """Each paragraph and heading, with the number of its first line."""
    skipped = match.end() if (match := _FRONT_MATTER.match(text)) else 0
    lines = io.StringIO(text[skipped:].replace("\0", "\ufffd"), newline="").readlines()  # As the parser sees them.
    starts = list(accumulate(map(len, lines), initial=skipped))
    first_line = text.count("\n", 0, skipped) + 1
    references: dict = {}
    tokens = PARSER.parse("".join(lines), references)
    for opening, token in pairwise(tokens):
        if opening.type not in ("paragraph_open", "heading_open") or not (opening.map and token.content):
            continue
        # The parser gives the lines without their marks and indents, but not where they stand.
        spans: list[tuple[int, int]] = []
        for number, content in enumerate(token.content.split("\n"), opening.map[0]):
            content = content.strip()
            end = starts[number] + lines[number].rindex(content) + len(content)
            content = content[label.end() :] if (label := _LABEL.match(content)) and not spans else content
            if content:
                spans.append((end - len(content), end))
        if spans:
            yield first_line + opening.map[0], Prose(text, spans, references)
