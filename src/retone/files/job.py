"""One input and one output: which kind of document it is, and what is written for it."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from retone.console import note, progress
from retone.corpus.sources import SUFFIXES as TABLES
from retone.errors import RetoneError
from retone.files.document import Batch, Document, Results
from retone.files.streams import whole_stream
from retone.files.summary import Summary
from retone.files.tables import Column, LinesToTable
from retone.files.text import Lines, write_records
from retone.options import Options

MARKDOWN = (".md", ".markdown")
# Read or written as plain lines, these would be ruined.
FOREIGN = (".json", ".ipynb", ".xls", ".xlsm", ".xlsb", ".ods", ".doc", ".docx", ".odt", ".rtf", ".pdf", ".gz", ".zip")


@dataclass(eq=False)
class Job:
    source: list[str] | Path | None  # None is standard input.
    output: Path | None  # None is standard output.
    options: Options
    column: str | None = None
    sheet: str | None = None
    as_json: bool = False

    @cached_property
    def document(self) -> Document:
        for path in (self.source, self.output):
            if suffix(path) in FOREIGN:
                formats = ", ".join(MARKDOWN + TABLES)
                raise RetoneError(f"{path}: retone has no {suffix(path)} format. Use plain text, or one of {formats}.")
        reads, writes = suffix(self.source), suffix(self.output)
        alternatives = self.options.alternatives or 1
        if self.as_json and writes in TABLES + MARKDOWN and writes != ".jsonl":
            raise RetoneError(f"--json writes JSON lines, which do not belong in {self.output}. Name a .jsonl file.")
        if isinstance(self.source, Path) and reads in TABLES:
            if writes in MARKDOWN:
                raise RetoneError(f"A table cannot be written as Markdown. Choose from: {', '.join(TABLES)}, .txt.")
            return Column(self.source, self.column, self.sheet, writes, alternatives)
        if isinstance(self.source, Path) and reads in MARKDOWN:
            from retone.files.markdown import Markdown

            if not self.writes_records and (writes in TABLES or alternatives > 1):
                raise RetoneError("Markdown is written as Markdown, with one rewrite of each sentence, or as .jsonl.")
            return Markdown(self.source, keeps_mark=self.output is not None)
        if writes in TABLES and not self.writes_records:
            return LinesToTable(self.source, writes, alternatives)
        return Lines(self.source, keeps_mark=self.output is not None)

    @property
    def writes_records(self) -> bool:
        return self.as_json or (suffix(self.output) == ".jsonl" and suffix(self.source) not in TABLES)

    def write(self, rewritten: Iterator[tuple[Batch, Results]]) -> Summary:
        document, summary = self.document, Summary(unit=self.document.unit)
        for remark in document.remarks:
            note(remark)
        # A bar would be torn apart by results on the same screen.
        has_bar = isinstance(self.source, Path) and (self.output or not sys.stdout.isatty())
        with (
            whole_stream(self.output) if self.output else nullcontext(sys.stdout.buffer) as out,
            progress(str(self.source)) if has_bar else nullcontext(lambda done: None) as show,
        ):

            def watch() -> Iterator[tuple[Batch, Results]]:
                show(0)
                for batch, results in rewritten:
                    results = document.restore(batch, results)
                    summary.add(results, batch.places)
                    show(batch.done)
                    yield batch, results

            (write_records if self.writes_records else document.write)(watch(), out)
        return summary


def suffix(path: object) -> str:
    return path.suffix.lower() if isinstance(path, Path) else ""
