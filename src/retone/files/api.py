"""The functions that `retone.files` offers."""

import os
from pathlib import Path
from typing import Any

from retone.corpus.labels import column_to_rewrite
from retone.corpus.sources.base import SAMPLE_ROWS
from retone.corpus.tables import Table, find_column, frame_column, frame_names
from retone.errors import RetoneError
from retone.files.folder import rewrite_folder
from retone.files.job import TABLES, Job, suffix
from retone.files.pipeline import Runner
from retone.files.summary import Summary
from retone.files.tables.grid import added_cells, added_names, text_of
from retone.options import Options
from retone.rewriter import Rewriter


def rewrite_file(
    model: Rewriter | Runner,
    input: str | os.PathLike[str],
    output: str | os.PathLike[str],
    to: str,
    *,
    column: str | None = None,
    sheet: str | None = None,
    **options: Any,
) -> Summary:
    """Rewrite a file or a folder, as `retone rewrite` does. The options are those of `Model.explain`."""
    job = Job(Path(input), Path(output), Options.parse(to=to, **options), column, sheet)
    return run(model if isinstance(model, Runner) else Runner(model), job)


def run(runner: Runner, job: Job) -> Summary:
    runner.rewriter.check(job.options)
    if isinstance(job.source, Path) and job.source.is_dir():
        return rewrite_folder(runner, job, job.source)
    if job.column is not None and suffix(job.source) not in TABLES:
        raise RetoneError(f"--column is for tables. Give one with --input: {', '.join(TABLES)}.")
    if job.sheet is not None and suffix(job.source) != ".xlsx":
        raise RetoneError("--sheet is for workbooks. Give an .xlsx file with --input.")
    if job.as_json and isinstance(job.source, Path) and job.output and job.output.resolve() == job.source.resolve():
        raise RetoneError(f"--json would replace {job.source} with a list of results. Choose another --output.")
    _, rewritten = next(runner.run([job]))
    return job.write(rewritten)


def rewrite_frame(model: Rewriter, frame: Any, to: str, *, column: str | None = None, **options: Any) -> Any:
    """A pandas or polars dataframe, or a Hugging Face dataset, with the columns that a table file would gain."""
    if not any(hasattr(type(frame), method) for method in ("assign", "hstack", "train_test_split")):
        raise RetoneError(
            f"Expected a DataFrame, or one split of a Dataset, not a {type(frame).__name__}. "
            "For texts alone, use model.rewrite."
        )
    parsed, names = Options.parse(to=to, **options), frame_names(frame)
    at = column_to_rewrite(_sample(frame), None) if column is None else find_column(str(column), list(map(str, names)))
    count = parsed.alternatives or 1
    added = added_names(str(names[at]), count, list(map(str, names)))
    texts = (text_of(value, names[at]) for value in frame_column(frame, names[at]))
    rows = [added_cells(found, count) for found in model.stream(texts, parsed)]
    for place, name in enumerate(added):
        frame = _with_column(frame, name, [row[place] for row in rows])
    return frame


def _sample(frame: Any) -> Table:
    return Table.from_frame(
        frame.head(SAMPLE_ROWS) if hasattr(frame, "head") else frame.take(min(len(frame), SAMPLE_ROWS))
    )


def _with_column(frame: Any, name: str, cells: list[str]) -> Any:
    if hasattr(frame, "assign"):
        return frame.assign(**{name: cells})
    if hasattr(frame, "hstack"):
        import polars

        return frame.hstack([polars.Series(name, cells, polars.String)])
    return frame.add_column(name, cells)
