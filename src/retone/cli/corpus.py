"""The `corpus` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from retone.cli.shared import LabelColumn, Sheet, Styles, TextColumn, lists
from retone.errors import RetoneError

corpus = Typer(help="Make a corpus folder, from a raw table or from a public source.", no_args_is_help=True)
Out = Annotated[Path, Option(help="A new or empty folder for the corpus.")]
HeldOut = Annotated[
    int | None, Option(min=0, metavar="N", help="Texts of each style in this split. By default a twentieth, up to 500.")
]


@corpus.command()
def prepare(
    source: Annotated[Path, Argument(metavar="INPUT", help="A table with a text and a label in each row.")],
    out: Out,
    text: TextColumn = None,
    label: LabelColumn = None,
    style: Styles = None,
    sheet: Sheet = None,
    strip: Annotated[bool, Option(help="Strip handles, URLs and e-mail addresses.")] = True,
    vote: Annotated[bool, Option("--vote", help="Give a text the label that most of its rows have.")] = False,
    sentences: Annotated[bool, Option("--sentences", help="Split each text into sentences.")] = False,
    min_words: Annotated[int, Option(min=1, help="Drop shorter texts. A Chinese character is a word.")] = 1,
    max_words: Annotated[int | None, Option(min=1, help="Drop longer texts.")] = None,
    clarity: Annotated[str | None, Option(metavar="COLUMN", help="A column of numbers: higher is clearer.")] = None,
    top: Annotated[int | None, Option(min=1, metavar="N", help="Keep each style's N clearest texts.")] = None,
    dev: HeldOut = None,
    test: HeldOut = None,
    seed: Annotated[int, Option(help="The same seed gives the same splits.")] = 0,
) -> None:
    """Turn a raw labelled table into train, dev and test folders."""
    from retone.corpus.building import layout
    from retone.corpus.building import prepare as building
    from retone.corpus.tables import Table

    steps = building.Steps(
        text=text,
        label=label,
        styles=lists("--style", style),
        strip=strip,
        vote=vote,
        sentences=sentences,
        min_words=min_words,
        max_words=max_words,
        clarity=clarity,
        top=top,
        dev=dev,
        test=test,
        seed=seed,
    )
    if not source.is_file():
        raise RetoneError(f"There is no table at {source}. Give a file with a text and a label in each row.")
    layout.check_free(out)
    files, ledger = building.prepare(Table.read(source, text, sheet), steps)
    print(layout.write_corpus(out, files, ledger, f"Prepared from {source.name}."))


@corpus.command()
def fetch(
    name: Annotated[str, Argument(help="yelp, paradetox, zh-reviews or zh-nlpcc.")],
    out: Annotated[Path | None, Option(help="A new or empty folder. By default, one named after the corpus.")] = None,
    mirror: Annotated[str | None, Option(metavar="URL", help="Use this in place of GitHub's raw host.")] = None,
) -> None:
    """Download a public corpus, check it and lay it out."""
    from retone.corpus.building import fetch as building

    print(building.fetch(name, out or Path(name), mirror))
