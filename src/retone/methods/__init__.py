"""The methods, by name.

Each is a package with three modules, so that none is imported before it is needed:

- `settings` has a `Settings` class;
- `training` has `train(data, settings, run, folder)`, which fills the folder and returns dev scores;
- `transfer` has `load(folder, settings, device)`, which returns a `Method`.

All but `edit` write each sentence anew, and are built on `seq2seq`.
"""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

from pydantic import ValidationError

from retone.errors import RetoneError, needs_extra, unknown
from retone.methods.base import Settings

DEFAULT = "edit"
NAMES = (
    "edit",
    "whitening",
    "deepstyle",
    "delete-only",
    "delete-retrieve",
    "cross-align",
    "style-embedding",
    "adaptive-embedding",
)


def module(method: str, part: str) -> ModuleType:
    if method not in NAMES:
        raise unknown("method", method, NAMES)
    with needs_extra("train", "Training" if part == "training" else f"The {method} method"):
        return import_module(f"{__name__}.{method.replace('-', '_')}.{part}")


def parse_settings(method: str, values: Mapping[str, Any]) -> Settings:
    settings: type[Settings] = module(method, "settings").Settings
    if strays := [key for key in values if key not in settings.model_fields]:
        raise unknown(f"{method} setting", strays[0], settings.model_fields)
    try:
        return settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        setting = f"{problem['loc'][0]}={problem['input']}" if problem["loc"] else f"for {method}"
        raise RetoneError(f"Bad setting {setting}: {problem['msg']}.") from error
