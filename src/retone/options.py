"""The options of a rewrite. They have the same names on every interface."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from retone.errors import RetoneError, unknown

Term = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Terms = Annotated[tuple[Term, ...], BeforeValidator(lambda terms: [terms] if isinstance(terms, str) else terms or ())]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    to: str = Field(description="The style to rewrite into.")
    source_style: str | None = Field(None, description="The style of every sentence. Detected if left out.")
    strength: float = Field(1.0, ge=0, le=2, description="Trades content for style.")
    min_confidence: float | None = Field(None, ge=0, le=1, description="Less sure rewrites are not used.")
    alternatives: int | None = Field(None, ge=1, le=32, description="Give a list of up to this many rewrites.")
    beam: int | None = Field(None, ge=1, le=64, description="The width of the search.")
    keep: Terms = Field((), description="Terms that must survive.")

    @classmethod
    def parse(cls, **values: Any) -> Options:
        if strays := [name for name in values if name not in cls.model_fields]:
            raise unknown("option", strays[0], cls.model_fields)
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            raise RetoneError(f"Bad {problem['loc'][0]} {problem['input']!r}: {problem['msg']}.") from error
