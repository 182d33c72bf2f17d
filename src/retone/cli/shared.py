"""Options that several commands take."""

from typing import Annotated

from typer import Option

from retone.errors import RetoneError

Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Strength = Annotated[float, Option(help="From 0 to 2: more changes the style more surely and keeps less.")]
Beam = Annotated[int | None, Option(help="The width of the search. Each method has its own default.")]
Paired = Annotated[bool, Option("--paired", help="The styles' files, or columns, go line for line.")]
Assignments = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting of the method.")]
Seed = Annotated[int, Option(help="Without --minutes, the same seed gives the same model.")]
TextColumn = Annotated[str | None, Option(help="A table's text column.")]
LabelColumn = Annotated[str | None, Option(help="A table's label column.")]
Sheet = Annotated[str | None, Option(help="A workbook's sheet, if several have the column.")]
Styles = Annotated[list[str] | None, Option(metavar="NAME=LABEL,...", help="A style and its labels.")]
OnlyFrom = Annotated[str | None, Option("--from", help="Score only directions from this style.")]
OnlyTo = Annotated[str | None, Option(help="Score only directions to this style.")]
Judge = Annotated[str, Option(help="bert or textcnn.")]
JudgeModel = Annotated[str | None, Option(help="The hub id or folder that the bert judge starts from.")]
Perplexity = Annotated[bool, Option(help="Measure fluency, the slowest score.")]
FluencyModel = Annotated[str | None, Option(help="The hub id or folder of the model that measures it.")]
JsonRows = Annotated[bool, Option("--json", help="Print a list of rows, one a system.")]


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


def lists(option: str, values: list[str] | None) -> dict[str, list[str]]:
    """Repeated KEY=A,B,C options as a dict."""
    return {key: [item.strip() for item in items.split(",")] for key, items in assignments(option, values).items()}


def print_table(lines: list[list[str]], notes: list[str]) -> None:
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        print(name.ljust(first), *map(str.rjust, cells, widths, strict=True), sep="  ")
    print("", *notes, sep="\n")
