"""What is to be rewritten, in which directions, and the references for each."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retone.corpus.files import read_lines, read_style_folder
from retone.corpus.read import Corpus, read_corpus
from retone.errors import RetoneError, unknown

SPLITS = ("test", "dev")


@dataclass
class Direction:
    source: str
    target: str
    lines: list[int]  # The lines of the source file that are not blank.
    length: int  # Of the source file.
    texts: list[str]
    references: list[list[str]]  # [texts][references]; empty if there are none.

    @property
    def name(self) -> str:
        return f"{self.source}-to-{self.target}"

    def read_parallel(self, path: Path) -> list[str]:
        """The lines of a file that goes line for line with the source file."""
        lines = read_lines(path)
        if len(lines) <= self.lines[-1] or any(line.strip() for line in lines[self.length :]):
            raise RetoneError(f"{path} has {len(lines):,} lines, but there are {self.length:,} {self.source} inputs.")
        return [lines[at] for at in self.lines]


def read_test_set(
    path: Path, split: str, source: str | None, target: str | None, **reading: Any
) -> tuple[Corpus, list[Direction]]:
    """A corpus, read with the options of `read_corpus`, and what to rewrite of it."""
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)
    if reading.get("styles") and (path / split).is_dir():
        raise RetoneError(f"--style cannot regroup {path / split}. Merge or remove the styles' files instead.")
    corpus = read_corpus(path, **reading)
    return corpus, read_directions(path, corpus, split, source, target)


def read_directions(
    folder: Path, corpus: Corpus, split: str, source: str | None, target: str | None
) -> list[Direction]:
    if (folder / split).is_dir():
        inputs = read_style_folder(folder / split)
    elif split == "dev":
        inputs = corpus.dev
    else:
        raise RetoneError(f"{folder} has no test/ folder. Pass --split dev to score the held-out texts.")
    if source is not None and source not in inputs:
        raise unknown("source style", source, inputs)
    if target is not None and target not in corpus.styles:
        raise unknown("style", target, corpus.styles)

    directions = []
    for name, lines in inputs.items():
        filled = [at for at, line in enumerate(lines) if line.strip()]
        for style in corpus.styles:
            if filled and style != name and source in (None, name) and target in (None, style):
                direction = Direction(name, style, filled, len(lines), [lines[at] for at in filled], [])
                files = sorted((folder / "references").glob("*.txt")) if split == "test" else []
                columns = [
                    direction.read_parallel(file) for file in files if file.name.startswith(direction.name + ".")
                ]
                if not columns and corpus.paired and len(inputs.get(style, ())) == len(lines):
                    columns = [[inputs[style][at] for at in filled]]
                direction.references = [[text for text in row if text.strip()] for row in zip(*columns, strict=True)]
                directions.append(direction)
    if not directions:
        raise RetoneError(f"There is nothing to rewrite in the {split} split of {folder}.")
    # Scores over all directions must rest on the same measures.
    return [direction for direction in directions if direction.references] or directions
