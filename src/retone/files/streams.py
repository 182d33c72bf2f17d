"""Writing files that appear whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from retone.errors import RetoneError


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It takes the place of `path` only if all goes well."""
    if path.is_dir():
        raise RetoneError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():
        yield path  # A device or a pipe must not be replaced.
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise RetoneError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    draft = path.with_name(f".retone-{uuid.uuid4().hex}.draft")
    try:
        draft.touch()
        if path.exists():
            shutil.copymode(path, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        if error.strerror and error.filename in (None, str(draft)):
            error.filename = str(path)  # A full disk names no file, and the draft's name means nothing.
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def whole_stream(path: Path) -> Iterator[BinaryIO]:
    with whole_file(path) as draft, draft.open("wb") as out:
        yield out


def write_whole(path: Path, text: str) -> None:
    with whole_file(path) as draft:
        draft.write_text(text, encoding="utf-8")
