"""Reading lines as they arrive, and writing files that appear whole or not at all."""

import codecs
import io
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from retone.corpus.files import detect_encoding
from retone.errors import RetoneError
from retone.rewriter import MAX_LINE

BLOCK = 1 << 18


class TextSource:
    """Lines with their line ends, from a file or a pipe."""

    def __init__(self, stream: io.BufferedIOBase, name: object) -> None:
        self.stream, self.name = stream, name
        self.encoding: str | None = None  # Unknown for as long as the text is ASCII.
        self.has_mark = False  # A byte order mark.
        self.bytes_read = 0

    def __iter__(self) -> Iterator[str]:
        return (line for block in self.blocks() for line in block)

    def blocks(self) -> Iterator[list[str]]:
        """The whole lines that have arrived, so that a pipe is answered without waiting for its end."""
        rest = ""
        for text in self._decoded():
            lines = io.StringIO(rest + text, newline="").readlines()
            rest = lines.pop() if lines and not lines[-1].endswith("\n") else ""
            if len(rest) > MAX_LINE:
                raise RetoneError(
                    f"{self.name} has a line of more than {MAX_LINE:,} characters, the limit. Break it up."
                )
            yield lines
        if rest:
            yield [rest]

    def _decoded(self) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder("utf_8")()
        try:
            while block := self.stream.read1(BLOCK):
                if self.encoding is None and (not block.isascii() or b"\0" in block):
                    block += b"" if b"\n" in block[-2:] else self.stream.readline(4 * MAX_LINE + 4)
                    self.encoding = detect_encoding(_whole_characters(block), self.name)
                    decoder = codecs.getincrementaldecoder(self.encoding)()
                text = decoder.decode(block)
                if self.bytes_read == 0 and text.startswith("\ufeff"):
                    self.has_mark, text = True, text[1:]
                self.bytes_read += len(block)
                yield text
            yield decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            raise RetoneError(
                f"{self.name} starts as {self.encoding} text, but not all of it is. Save it as UTF-8."
            ) from error


def _whole_characters(block: bytes) -> bytes:
    """UTF-16 needs an even length, and a block may end halfway through its line end."""
    if len(block) > 4 * MAX_LINE:
        return block[: block.rfind(b"\n") + 1] or b" "
    return block[:-1] if len(block) % 2 and block.endswith(b"\n") else block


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
    finally:
        draft.unlink(missing_ok=True)
