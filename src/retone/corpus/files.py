"""Text files, in whichever of the usual encodings they were saved."""

import codecs
import io
from pathlib import Path

import charset_normalizer

from retone.errors import RetoneError

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def has_utf_16_mark(data: bytes) -> bool:
    return data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not data.startswith(codecs.BOM_UTF32_LE)


def detect_encoding(data: bytes, name: object) -> str:
    if not has_utf_16_mark(data) and _has_wide_characters(data):
        raise RetoneError(
            f"{name} is full of NUL bytes, as UTF-32 is, or UTF-16 with no byte order mark. Save it as UTF-8."
        )
    found = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False)
    # Bytes are hardly ever valid UTF-8 by chance, however odd the text that they spell.
    best = next((match for match in found if match.encoding == "utf_8"), found.best())
    if best is None:
        raise RetoneError(f"{name} is not text in UTF-8, UTF-16, GB18030 or Windows-1252. Save it as UTF-8.")
    return best.encoding


def _has_wide_characters(data: bytes) -> bool:
    """A stray NUL is only dirt in a text. In UTF-16 each ASCII character has one, and so does each line end."""
    line_ends = max(data.count(b"\n\0"), data.count(b"\0\n"))
    return data.count(0) > max(2, len(data) // 8) or line_ends > max(1, data.count(b"\n") // 8)


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return data.decode(detect_encoding(data, path)).removeprefix("\ufeff")


def read_lines(path: Path) -> list[str]:
    """Every line, empty ones too. Unlike `splitlines`, only real line ends count, so parallel files stay so."""
    return [line.removesuffix("\n") for line in io.StringIO(read_text(path), newline=None)]


def read_style_folder(folder: Path) -> dict[str, list[str]]:
    """The lines of each `<style>.txt`."""
    files = [file for file in folder.iterdir() if file.suffix.lower() == ".txt" and not file.name.startswith(".")]
    return {file.stem: read_lines(file) for file in sorted(files)}
