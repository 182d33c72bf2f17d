"""A paragraph as a model should see it, and the way back.

The model gets one unwrapped line with no emphasis, in which a protected placeholder stands for each link or piece of
code. Each character remembers how it was spelt and emphasized, and the marks are written anew around the edited text.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from markdown_it.common.utils import unescapeAll

from retone.files.markdown.parser import block_types, inline_tokens
from retone.rewriter import Rewrite
from retone.text.edits import Edit, changes

KEPT = "{\0}"
_WIDE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]{2}")  # A line break between these is no space.
_WORDS = re.compile(r"[\u3000-\u9fff]|[^\W\u3000-\u9fff]+|.", re.S)
Emphasis = tuple[tuple[int, str], ...]  # An id and the mark of each span that is open, the outermost first.


class Run(NamedTuple):
    text: str  # What the model sees.
    source: str
    emphasis: Emphasis = ()
    wraps: bool = False  # Whether this is a line break that only wraps the text.


class Prose:
    def __init__(self, document: str, lines: list[tuple[int, int]], references: dict) -> None:
        self.start, self.references = lines[0][0], references
        self.source = document[self.start : lines[-1][1]]
        self.bare = "\n".join(document[start:end] for start, end in lines)
        # Each with the quote marks and indent of the next line.
        self.breaks = [document[end:start] for (_, end), (start, _) in pairwise(lines)]
        self.runs = list(_runs(self.bare, self.breaks, references))
        self.text = "".join(run.text for run in self.runs)

    def restore(self, rewrite: Rewrite) -> Rewrite:
        """The rewrite as Markdown. One that would change the markup fails."""
        if not rewrite.edits:
            return replace(rewrite, source=self.source, text=self.source)
        source = _written(_edited(self.runs, rewrite.edits))
        bare = re.sub(r"[ \t]*(?:\r\n?|\n)[ \t>]*", "\n", source)
        read_back = "".join(run.text for run in _runs(bare, ["\n"] * bare.count("\n"), self.references))
        if "".join(read_back.split()) != "".join(rewrite.text.split()) or block_types(bare) != block_types(self.bare):
            return Rewrite(self.source, self.source, "failed", 0.0, [])
        return replace(rewrite, source=self.source, text=source, edits=_differences(self.source, source))


def _runs(bare: str, line_breaks: list[str], references: dict) -> Iterator[Run]:
    breaks = iter(line_breaks)
    emphasis: Emphasis = ()
    for number, token in enumerate(inline_tokens(bare, references)):
        if token.nesting:
            emphasis = (*emphasis, (number, token.markup)) if token.nesting > 0 else emphasis[:-1]
        elif token.type == "text":
            lines = token.content.split("\n")
            yield Run(lines[0], lines[0], emphasis)
            for before, line in pairwise(lines):
                source = next(breaks)
                hard = source.startswith("  ")
                yield Run("\n" if hard else "" if _WIDE.match(before[-1:] + line[:1]) else " ", source, (), not hard)
                yield Run(line, line, emphasis)
        else:
            text = KEPT if token.type == "kept" else "\n" if token.content == "\\\n" else unescapeAll(token.content)
            yield Run(text, re.sub("\n", lambda _: next(breaks), token.content), emphasis)


def _edited(runs: list[Run], edits: list[Edit]) -> list[Run]:
    """Apply edits of the model's text to the runs."""
    cells: list[list[Run]] = []  # What is written for each character of that text.
    for run in runs:
        if run.text == run.source:
            cells += [[Run(character, character, run.emphasis)] for character in run.text]
        elif run.text:
            cells += [[run], *([] for _ in run.text[1:])]
        else:
            cells[-1].append(run)
    cells.append([])
    for edit in reversed(edits):
        old = [run for cell in cells[edit.start : edit.end] for run in cell]
        solid = [run for run in old if run.text.strip()]
        if not solid:  # An insertion is emphasized if both its neighbours are.
            sides = (cells[max(edit.start - 2, 0) : edit.start], cells[edit.end : edit.end + 2])
            near = [[run.emphasis for cell in side for run in cell if run.text.strip()] or [()] for side in sides]
            solid = [Run("", "", _shared(near[0][-1], near[1][0]))]
        kept = (run for run in old if run.text == KEPT)
        emphasis = next((run.emphasis for run in solid if run.emphasis and run.text != KEPT), ())
        new = [
            next(kept, Run("", "")) if part == KEPT else Run(part, part, emphasis)
            for part in re.findall(rf"{re.escape(KEPT)}|.", edit.after, re.S)
        ]
        new = [run._replace(text=run.text and "\0") for run in old if run.wraps] + new
        if edit.end > edit.start:
            cells[edit.start : edit.end] = [new, *([] for _ in range(edit.end - edit.start - 1))]
        else:
            cells[edit.start] = new + cells[edit.start]
    return [run for cell in cells for run in cell]


def _written(runs: Iterable[Run]) -> str:
    """Marks hug the words that they emphasize. A line break whose space was edited away moves to the next space."""
    parts: list[str] = []
    opened: Emphasis = ()
    gap = moved = ""
    for run in runs:
        if run.wraps and run.text == "\0":
            moved = run.source
        elif run.wraps:
            gap, moved = run.source, ""
        elif run.source == " " and moved:
            gap, moved = moved, ""
        elif run.source in (" ", "\t") or (run.text == "\n" and run.source[0] == " "):
            gap += run.source
        else:
            parts += _marks(opened, run.emphasis, gap if parts else ""), run.source
            opened, gap = run.emphasis, ""
    return "".join([*parts, _marks(opened, (), "")])


def _marks(old: Emphasis, new: Emphasis, gap: str) -> str:
    if old == new:
        return gap
    shared = len(_shared(old, new))
    return "".join([*(mark for _, mark in reversed(old[shared:])), gap, *(mark for _, mark in new[shared:])])


def _shared(one: Emphasis, other: Emphasis) -> Emphasis:
    return tuple(span for span in one if span in other)


def _differences(old: str, new: str) -> list[Edit]:
    old_words, new_words = _WORDS.findall(old), _WORDS.findall(new)
    at = list(accumulate(map(len, old_words), initial=0))
    return [
        Edit(at[start], at[end], old[at[start] : at[end]], "".join(new_words[new_start:new_end]))
        for start, end, new_start, new_end in changes(old_words, new_words)
    ]
