"""Reading lines as they arrive, in flat memory."""

import codecs
import io
from collections.abc import Iterator

from retone.corpus.files import detect_encoding, has_utf_16_mark
from retone.errors import RetoneError

BLOCK = 1 << 18
LOOK_AHEAD = 1 << 22  # For a line's end, so that the encoding is judged on whole characters.


class TextSource:
    """Lines with their line ends, from a file or a pipe."""

    def __init__(self, stream: io.BufferedIOBase, name: object, limit: int) -> None:
        self.stream, self.name, self.limit = stream, name, limit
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
            if max(map(len, [rest, *lines[:1]])) > self.limit + 2:
                raise RetoneError(
                    f"{self.name} has a line of more than {self.limit:,} characters, the limit. Break it up."
                )
            yield lines
        if rest:
            yield [rest]

    def _decoded(self) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder("utf_8")()
        try:
            while block := self.stream.read1(BLOCK):
                if self.encoding is None and (not block.isascii() or b"\0" in block):
                    block += b"" if block.endswith((b"\n", b"\n\0")) else self.stream.readline(LOOK_AHEAD)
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
    """The part of a block that surely does not stop halfway through a character."""
    if has_utf_16_mark(block):
        return block[:2]
    return block[: block.rfind(b"\n") + 1] if len(block) > LOOK_AHEAD else block
