"""The command line: a thin face on the library. Each command imports what it needs when it runs."""

import os
import sys

import typer

from retone.cli.benchmark import benchmark
from retone.cli.corpus import corpus
from retone.cli.evaluate import evaluate
from retone.cli.models import add_style, inspect, train
from retone.cli.rewrite import rewrite
from retone.cli.serve import serve
from retone.console import note
from retone.errors import RetoneError

app = typer.Typer(
    help="Learn writing styles from example texts, and rewrite text from one style into another.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (rewrite, train, evaluate, benchmark, inspect, add_style, serve):
    app.command()(command)
app.add_typer(corpus, name="corpus")


def main() -> None:
    # By default torch's idle threads spin for so long that any other busy program slows it tenfold.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")  # type: ignore[union-attr]
    try:
        try:
            app(prog_name="retone")
        finally:
            sys.stdout.flush()
    except (RetoneError, OSError) as error:
        if isinstance(error, OSError):
            # Whatever is still buffered would fail again on the way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            note(f"Error: {_describe(error)}")
        sys.exit(1)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)
