"""Which models a benchmark trains: methods and named variants, each at every point of a grid."""

import hashlib
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from retone import methods
from retone.errors import RetoneError, unknown

RUN_OPTIONS = ("minutes", "seed", "beam")  # No method's settings, but they can be varied like them.


class Variant(NamedTuple):
    name: str
    method: str
    values: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> Variant:
        """From "NAME: METHOD KEY=VALUE ..."."""
        name, _, rest = text.partition(":")
        try:
            method, *pairs = shlex.split(rest)
            return cls(name.strip() or method, method, dict(pair.split("=", 1) for pair in pairs))
        except ValueError as error:
            raise RetoneError(f'--variant takes "NAME: METHOD KEY=VALUE ...", not {text!r}.') from error


class Recipe(BaseModel):
    """All that makes one run differ from another."""

    model_config = ConfigDict(allow_inf_nan=False)

    name: str
    method: str
    settings: dict[str, Any]  # Only those that were given.
    minutes: float | None = Field(None, gt=0)
    seed: int = Field(0, ge=0, lt=2**32)
    beam: int | None = Field(None, ge=1, le=64)

    @property
    def slug(self) -> str:
        """A file name for the run. Where it cannot spell the name, a hash keeps it apart from others."""
        plain = re.sub(r"[^a-z0-9_.-]+", "-", self.name.lower()).strip(".-")[:80]
        if re.fullmatch(r"[a-z][a-z-]{0,29}( [a-z_]+=[a-z0-9.]+)*", self.name) and len(self.name) <= 80:
            return plain
        return f"{plain or 'run'}-{hashlib.sha256(self.name.encode()).hexdigest()[:6]}"


def variants(names: str | None, described: Sequence[str]) -> list[Variant]:
    """From --methods and each --variant. With neither, the default method."""
    listed = methods.NAMES if names == "all" else (names or "").replace(",", " ").split()
    found = [Variant(name, name, {}) for name in listed] + list(map(Variant.parse, described))
    return found or [Variant(methods.DEFAULT, methods.DEFAULT, {})]


def strengths(listed: str) -> list[float]:
    try:
        return sorted(set(TypeAdapter(list[Annotated[float, Field(ge=0, le=2)]]).validate_python(listed.split(","))))
    except ValidationError as error:
        raise RetoneError(f"--strengths takes numbers from 0 to 2, such as 0.5,1,1.5, not {listed!r}.") from error


def plan(chosen: Sequence[Variant], shared: Mapping[str, Any], sweeps: Mapping[str, Sequence[str]]) -> list[Recipe]:
    """`shared` values and `sweeps` go to each variant whose method has the setting, unless it sets its own."""
    known = {variant.method: _keys(variant.method) for variant in chosen}
    every_key = dict.fromkeys(key for keys in known.values() for key in keys)
    if chosen and (strays := [key for key in [*shared, *sweeps] if key not in every_key]):
        raise unknown(f"{' or '.join(known)} setting", strays[0], every_key)
    recipes: dict[str, Recipe] = {}
    for variant in chosen:
        for recipe in _grid(variant, known[variant.method], shared, sweeps):
            if recipes.setdefault(recipe.slug, recipe) != recipe:
                raise RetoneError(f"Two runs are named {recipe.name!r}. Give the --variant another name.")
    return list(recipes.values())


def _keys(method: str) -> list[str]:
    return [*methods.module(method, "settings").Settings.model_fields, *RUN_OPTIONS]


def _grid(
    variant: Variant, keys: list[str], shared: Mapping[str, Any], sweeps: Mapping[str, Sequence[str]]
) -> Iterator[Recipe]:
    axes = {key: values for key, values in sweeps.items() if key in keys and key not in variant.values}
    for choice in product(*axes.values()):
        point = dict(zip(axes, choice, strict=True))
        name = " ".join([variant.name, *(f"{key}={value}" for key, value in point.items())])
        values = {key: value for key, value in shared.items() if key in keys} | point | variant.values
        options: dict[str, Any] = {key: values.pop(key) for key in RUN_OPTIONS if key in values}
        settings = methods.parse_settings(variant.method, values).model_dump(mode="json", include=set(values))
        try:
            yield Recipe(name=name, method=variant.method, settings=settings, **options)
        except ValidationError as error:
            problem = error.errors()[0]
            raise RetoneError(f"Bad {problem['loc'][0]} {problem['input']!r}: {problem['msg']}.") from error
