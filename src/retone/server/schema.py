"""What goes over the wire."""

import json
from dataclasses import dataclass
from typing import Annotated

from fastapi import HTTPException
from pydantic import Field, StrictStr, ValidationError

from retone.errors import RetoneError, unknown
from retone.files.document import encoded, fields_of
from retone.options import Options
from retone.rewriter import MAX_LINE, Rewrite

MAX_TEXTS = 10_000
MAX_CHARACTERS = 5_000_000  # Of the texts, counted once for each alternative.
MAX_TERMS = 1_000
Name = Annotated[str, Field(max_length=200)]
_OPTIONS = tuple(Options.model_fields)


class RewriteRequest(Options):
    """Texts, and how to rewrite them."""

    texts: list[StrictStr] = Field(max_length=MAX_TEXTS, examples=[["The soup was cold."]])
    model: Name | None = Field(None, description="A name from /models. By default, picked by style and language.")
    to: Name = Field(description="The style to rewrite into.", examples=["positive"])
    source_style: Name | None = Field(None, description=Options.model_fields["source_style"].description)

    def options(self) -> Options:
        return Options(**{name: getattr(self, name) for name in _OPTIONS})


@dataclass
class Rewrites:
    """A result for each text, in order. With `alternatives`, each result is a list, the best first."""

    rewrites: list[Rewrite] | list[list[Rewrite]]


@dataclass
class ModelInfo:
    """A model tells its `styles` apart, and can write its `targets`."""

    name: str
    method: str
    language: str
    styles: list[str]
    targets: list[str]


@dataclass
class Models:
    models: list[ModelInfo]


@dataclass
class Problem:
    """The cause of a refusal, and its remedy."""

    detail: str


def parse(body: bytes) -> RewriteRequest:
    try:
        # Unlike pydantic's parser, this one takes half an emoji, which is what cutting a string in JavaScript leaves.
        values = json.loads(body.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"The body is not JSON in UTF-8: {error}.") from error
    if not isinstance(values, dict):
        raise RetoneError('The body must be an object, such as {"texts": ["The soup was cold."], "to": "positive"}.')
    if stray := values.keys() - RewriteRequest.model_fields:
        raise unknown("field", min(stray)[:40], RewriteRequest.model_fields)
    for name, limit in (("texts", MAX_TEXTS), ("keep", MAX_TERMS)):
        if isinstance(values.get(name), list) and len(values[name]) > limit:
            raise HTTPException(413, f'"{name}" has {len(values[name]):,} items; the limit is {limit:,}.')
    try:
        request = RewriteRequest.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        field, *indices = problem["loc"]
        raise RetoneError(f"Bad {field}{indices or ''}: {problem['msg']}.") from error
    lengths = list(map(len, request.texts))
    if (longest := max(lengths, default=0)) > MAX_LINE:
        at = lengths.index(longest)
        raise HTTPException(413, f"texts[{at}] has {longest:,} characters; the limit is {MAX_LINE:,}. Break it up.")
    if sum(lengths) * (request.alternatives or 1) > MAX_CHARACTERS:
        raise HTTPException(413, f"Characters times alternatives may be {MAX_CHARACTERS:,} at most. Send fewer texts.")
    return request


_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"), default=fields_of)


def to_json(value: object) -> bytes:
    return encoded(_ENCODER.encode(value))
