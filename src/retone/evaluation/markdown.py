"""Tables as Markdown."""

import re


def markdown_table(lines: list[list[str]], notes: list[str]) -> str:
    """A header and rows, with names in the first column and numbers in the rest, and a list of notes below."""
    header, *body = ([_escaped(cell) for cell in line] for line in lines)
    rows = [header, ["---", *["---:"] * (len(header) - 1)], *body]
    return "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", *(f"- {_escaped(note)}" for note in notes), ""])


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*|<>\[\]])", r"\\\1", " ".join(text.split()))
