"""Options that several commands take."""

from typing import Annotated

from typer import Option

from retone.errors import RetoneError

Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Strength = Annotated[float, Option(help="From 0 to 2: more changes the style more surely and keeps less.")]
Beam = Annotated[int | None, Option(help="The width of the search. Each method has its own default.")]
Paired = Annotated[bool, Option("--paired", help="The styles' files, or columns, go line for line.")]


def assignments(option: str, values: list[str] | None) -> dict[str, str]:
    """Repeated KEY=VALUE options as a dict."""
    parsed: dict[str, str] = {}
    for value in values or []:
        key, equals, rest = (part.strip() for part in value.partition("="))
        if not (key and equals):
            raise RetoneError(f"{option} takes NAME=VALUE, not {value!r}.")
        if parsed.setdefault(key, rest) != rest:
            raise RetoneError(f"{option} gives {key!r} twice. Give it once.")
    return parsed
