"""The model folder. It appears whole or not at all, holds no pickle, and needs no network."""

import json
import shutil
import zlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from retone.errors import RetoneError

FORMAT_VERSION = 7  # Earlier ones open as they are. Only `edit` models differ, and its `load` allows for that.
CONFIG = "config.json"
CARD = "README.md"


class Config(BaseModel):
    format_version: int = FORMAT_VERSION
    method: str
    settings: dict[str, Any]
    styles: list[str]
    language: str
    tidy: list[str] = []  # The styles that tidy typing sets apart.
    training: dict[str, Any] = {}  # The data, the seed, the time taken.
    scores: dict[str, float] = {}  # On the dev set.
    checksums: dict[str, int] = {}  # CRC-32 of each file that the model needs.


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")


def damaged(folder: Path, cause: str) -> RetoneError:
    return RetoneError(f"The model in {folder} is damaged: {cause}. Copy it again, or train it anew.")


def open_folder(folder: Path) -> Config:
    """Read a model's config, and check that its files are the ones that were saved."""
    if not (folder / CONFIG).is_file():
        raise RetoneError(f"{folder} is not a retone model: it has no {CONFIG}.")
    try:
        fields = read_json(folder / CONFIG)
    except ValueError as error:
        raise damaged(folder, f"{CONFIG} is not valid JSON") from error
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise RetoneError(f"{folder} is not a retone model: its {CONFIG} has no format_version.")
    if version > FORMAT_VERSION:
        raise RetoneError(
            f"The model in {folder} was saved by a newer retone: it has format version {version}, and this "
            f"release reads up to {FORMAT_VERSION}. Upgrade retone."
        )
    try:
        config = Config.model_validate(fields)
    except ValidationError as error:
        raise damaged(folder, f"{CONFIG} has a missing or wrong {error.errors()[0]['loc'][0]!r}") from error
    for name, checksum in config.checksums.items():
        if not (folder / name).is_file():
            raise damaged(folder, f"{name} is missing")
        if zlib.crc32((folder / name).read_bytes()) != checksum:
            raise damaged(folder, f"{name} was cut short or changed")
    return config


def check_destination(out: Path, overwrite: bool) -> None:
    if out.exists() and not out.is_dir():
        raise RetoneError(f"{out} is a file, and a model is a folder. Choose another --out.")
    if not overwrite and out.exists() and any(out.iterdir()):
        what = "already holds a model" if (out / CONFIG).exists() else "is not empty"
        raise RetoneError(f"{out} {what}. Choose another --out, or pass --overwrite.")


def publish(staged: Path, config: Config, card: str, out: Path) -> None:
    """Seal the files in `staged` and move them to `out`. Files there that no model owns stay."""
    config.checksums = {file.name: zlib.crc32(file.read_bytes()) for file in sorted(staged.iterdir())}
    (staged / CARD).write_text(card, encoding="utf-8")
    (staged / CONFIG).write_text(config.model_dump_json(indent=2) + "\n", encoding="utf-8")
    for file in staged.iterdir():
        shutil.copymode(staged / CONFIG, file)  # safetensors ignores the umask.
    if not out.exists():
        staged.rename(out)
        return
    stale = _owned_files(out).difference(config.checksums)
    for name in [*config.checksums, CARD, CONFIG]:
        shutil.move(staged / name, out / name)
    for file in out.iterdir():
        if file.name in stale:
            file.unlink()


def _owned_files(folder: Path) -> set[str]:
    try:
        return set(Config.model_validate(read_json(folder / CONFIG)).checksums)
    except OSError, ValueError:
        return set()
