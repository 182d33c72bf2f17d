"""Table files, read row by row. Training and rewriting read them through the same code."""

from pathlib import Path

from retone.corpus.sources.base import Source
from retone.corpus.sources.delimited import Delimited
from retone.corpus.sources.jsonl import JsonLines
from retone.errors import RetoneError, needs_extra, unknown

__all__ = ["SUFFIXES", "Source", "open_sources"]

SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx")


def open_sources(path: Path, sheet: str | None = None) -> list[Source]:
    """A file's tables: one, or one for each visible sheet that holds anything."""
    suffix = path.suffix.lower()
    sources: list[Source]
    with needs_extra("tables", f"Reading {suffix} files"):
        if suffix == ".xlsx":
            from retone.corpus.sources.xlsx import read_sheets

            sheets = read_sheets(path)
            sources = [found for found in sheets if (found.title == sheet if sheet else found.visible)]
            if sheet and not sources:
                raise unknown("sheet", sheet, [found.title for found in sheets])
        elif suffix == ".parquet":
            from retone.corpus.sources.parquet import Parquet

            sources = [Parquet(path)]
        else:
            sources = [JsonLines(path) if suffix == ".jsonl" else Delimited(path)]
    if not (sources := [source for source in sources if source.names]):
        raise RetoneError(f"{path} is empty.")
    return sources
