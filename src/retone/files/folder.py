"""A folder of files, each written to the same place in another folder. A rerun skips those that are finished."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from retone import builtin, store
from retone.console import note
from retone.errors import RetoneError
from retone.files.job import MARKDOWN, TABLES, Job, suffix
from retone.files.pipeline import Runner
from retone.files.summary import Summary
from retone.model import Model
from retone.rewriter import Rewriter

READABLE = (".txt", *MARKDOWN, *TABLES)
LOG = ".retone-finished.jsonl"


def rewrite_folder(runner: Runner, whole: Job, folder: Path) -> Summary:
    if (
        whole.output is None
        or whole.output.is_file()
        or (suffix(whole.output) in READABLE and not whole.output.exists())
    ):
        raise RetoneError(f"{folder} is a folder, so --output must name a folder too.")
    out, outputs = whole.output, _plan(folder, whole.output, whole.as_json)
    out.mkdir(parents=True, exist_ok=True)
    log = _Log(out, [fingerprint(runner.rewriter), whole.options.model_dump(), whole.column, whole.sheet])
    total, stamps, refused, written = Summary(), {}, [], 0
    numbers = {source: number for number, source in enumerate(outputs, 1)}

    def unfinished() -> Iterator[Job]:
        for source, output in outputs.items():
            stamps[source] = log.stamp(source)
            if (counts := log.counts(output, stamps[source])) is None:
                yield replace(whole, source=source, output=output)
            else:
                total.counts.update(counts)

    for job, rewritten in runner.run(unfinished()):
        assert isinstance(job.source, Path) and job.output
        try:
            job.output.parent.mkdir(parents=True, exist_ok=True)
            summary = job.write(rewritten)
        except (RetoneError, PermissionError, FileNotFoundError) as error:
            note(f"Error: {error}" if str(job.source) in str(error) else f"Error: {job.source}: {error}")
            refused.append(job.source)
            continue
        log.add(job.output, log.stamp(job.source) if job.output.samefile(job.source) else stamps[job.source], summary)
        note(f"[{numbers[job.source]}/{len(outputs)}] {job.source}: {summary}")
        total.counts.update(summary.counts)
        written += 1
    skipped = len(outputs) - written - len(refused)
    note(
        f"Wrote {written:,} of {len(outputs):,} files"
        + f", and skipped {skipped:,} already finished" * (skipped > 0)
        + "."
    )
    if refused:
        raise RetoneError(f"{len(refused):,} could not be rewritten: see above. Mend them and repeat the command.")
    return total


def _plan(folder: Path, out: Path, as_json: bool) -> dict[Path, Path]:
    """Each file to rewrite, and its output."""
    outputs, others = {}, []
    for root, folders, names in os.walk(
        folder, onerror=lambda error: note(f"Left out {error.filename}: {error.strerror}.")
    ):
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(root, name).resolve() != out.resolve())
        # "~$" starts the lock file of a workbook that is open in Excel.
        for file in (Path(root, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            if suffix(file) in READABLE and file.is_file():
                outputs[file] = out / f"{file.relative_to(folder)}{'.jsonl' * as_json}"
            else:
                others.append(file)
    if not outputs:
        raise RetoneError(f"{folder} holds no file to rewrite ({', '.join(READABLE)}).")
    if others:
        note(f"Left out {len(others):,} file{'s' * (len(others) > 1)} of another kind, such as {others[0]}.")
    inputs = {source.resolve() for source in outputs}
    for source, output in outputs.items():
        if output.resolve() in inputs and output.resolve() != source.resolve():
            raise RetoneError(f"The output of {source} would replace the input {output}. Choose another --output.")
    return outputs


class _Log:
    """The finished files, each with a stamp of all that went into it."""

    def __init__(self, out: Path, settings: list[Any]) -> None:
        self.out, self.settings = out, json.dumps(settings).encode()
        self.finished: dict[str, dict[str, Any]] = {}
        for line in (out / LOG).read_bytes().splitlines() if (out / LOG).exists() else ():
            with suppress(ValueError):  # A line that a crash cut short.
                entry = json.loads(line)
                self.finished[entry["file"]] = entry

    def stamp(self, source: Path) -> str | None:
        with suppress(OSError), source.open("rb") as stream:  # Its job reports a file that cannot be read.
            return hashlib.file_digest(stream, lambda: hashlib.sha256(self.settings)).hexdigest()
        return None

    def counts(self, output: Path, stamp: str | None) -> dict[str, int] | None:
        """The counts of a finished file's statuses."""
        entry = self.finished.get(output.relative_to(self.out).as_posix())
        return entry["counts"] if entry and entry["stamp"] == stamp and output.exists() else None

    def add(self, output: Path, stamp: str | None, summary: Summary) -> None:
        entry = {"file": output.relative_to(self.out).as_posix(), "stamp": stamp, "counts": summary.counts}
        with (self.out / LOG).open("a", encoding="utf-8") as log:
            log.write(json.dumps(entry) + "\n")


def fingerprint(rewriter: Rewriter) -> list[Any]:
    """What tells one model from another: its config, which holds a checksum of each of its files."""
    folders = [rewriter.folder] if isinstance(rewriter, Model) else builtin.folders().values()
    return [store.read_json(folder / store.CONFIG) for folder in folders]
