"""Plain text, line for line."""

import json
from collections.abc import Callable, Iterable, Iterator

from retone.rewriter import Rewrite

Rewriter = Callable[[Iterable[str]], Iterator[list[Rewrite]]]
Show = Callable[[Rewrite], str]


def as_text(rewrite: Rewrite) -> str:
    return rewrite.text


def as_json(rewrite: Rewrite) -> str:
    return json.dumps(rewrite.to_dict(), ensure_ascii=False)


def rewrite_lines(blocks: Iterable[list[str]], rewriter: Rewriter, show: Show) -> Iterator[str]:
    """The output for each block of lines: a line for each alternative, with the source's line end."""
    for lines in blocks:
        texts = [line.rstrip("\r\n") for line in lines]
        ends = [
            "\n" if show is as_json else line[len(text) :] for line, text in zip(lines, texts, strict=True)
        ]
        yield "".join(
            (end or "\n").join(map(show, found)) + end
            for found, end in zip(rewriter(texts), ends, strict=True)
        )
