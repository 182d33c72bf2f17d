"""Download a public corpus's original files from pinned addresses, and check them."""

import hashlib
import tempfile
import tomllib
from http.client import HTTPException
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from retone.console import note
from retone.corpus.building.layout import check_free, write_corpus
from retone.corpus.building.public import READERS
from retone.errors import RetoneError, unknown

HOST = "https://raw.githubusercontent.com"
MAX_BYTES = 100_000_000  # Several times the largest file, so that a wrong answer cannot fill the memory.
TIMEOUT = 60


def catalogue() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("public.toml").read_text("utf-8"))


def fetch(name: str, out: Path, mirror: str | None = None) -> str:
    """Lay the corpus out in `out`. Return its credit, its terms and the account of what was dropped."""
    if (entry := catalogue().get(name)) is None:
        raise unknown("corpus", name, catalogue())
    check_free(out)
    with tempfile.TemporaryDirectory(prefix="retone-") as temporary:
        for path, checksum in entry["files"].items():
            file = Path(temporary, Path(path).name)
            note(f"Downloading {file.name}.")
            file.write_bytes(_download(f"{(mirror or HOST).rstrip('/')}/{path}", checksum))
        corpus, ledger = READERS[name](Path(temporary))
    return write_corpus(out, corpus, ledger, f"{name}\nCredit: {entry['credit']}\nTerms: {entry['terms']}")


def _download(url: str, checksum: str) -> bytes:
    try:
        with urlopen(url, timeout=TIMEOUT) as response:
            data = response.read(MAX_BYTES)
    except (OSError, ValueError, HTTPException) as error:
        raise RetoneError(
            f"Cannot download {url}: {getattr(error, 'reason', error)}.\n"
            f"Check the connection, or name a copy of {HOST} with --mirror URL."
        ) from error
    kind, _, expected = checksum.partition(":")
    digest = hashlib.sha256(data) if kind == "sha256" else hashlib.sha1(b"blob %d\0%b" % (len(data), data))
    if digest.hexdigest() != expected:
        raise RetoneError(
            f"{url} is not the pinned file: its {kind} is {digest.hexdigest()}, not {expected}. "
            "It was cut short or changed on the way, and nothing was written. Try again."
        )
    return data
