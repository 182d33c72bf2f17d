"""Commands that make, extend and describe models."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import retone
from retone.cli import shared
from retone.console import note
from retone.errors import needs_extra

# Spelt out, because importing the registry would slow every command's start.
METHODS = "edit, whitening, deepstyle, delete-only, delete-retrieve, cross-align, style-embedding, adaptive-embedding"


def train(
    corpus: Annotated[Path, Argument(help="A folder of <style>.txt, a folder with train/ and dev/, or a table.")],
    out: Annotated[Path, Option(help="The folder to save the model in.")],
    method: Annotated[str, Option(help=f"One of {METHODS}.")] = "edit",
    settings: shared.Assignments = None,
    minutes: Annotated[float | None, Option(help="Fit the whole run into this time.")] = None,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    paired: shared.Paired = False,
    pairs: Annotated[Path | None, Option(help="Worked examples to go with the corpus.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from an interrupted run's last checkpoint.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model in --out.")] = False,
    text: shared.TextColumn = None,
    label: shared.LabelColumn = None,
    style: shared.Styles = None,
    sheet: shared.Sheet = None,
    about: Annotated[str | None, Option(help="The data's source and terms, for the model card.")] = None,
) -> None:
    """Learn styles from example texts."""
    try:
        retone.train(
            corpus,
            out,
            method=method,
            settings=shared.assignments("--set", settings),
            minutes=minutes,
            seed=seed,
            device=device,
            paired=paired,
            pairs=pairs,
            resume=resume,
            overwrite=overwrite,
            text=text,
            label=label,
            style=shared.lists("--style", style),
            sheet=sheet,
            about=about,
        )
    except KeyboardInterrupt:
        note("\nStopped. To go on from the last checkpoint, repeat the command with --resume.")
        raise Exit(130) from None


def add_style(
    model: Annotated[Path, Argument(help="The folder of a whitening model.")],
    file: Annotated[Path, Argument(help="Examples of the new style, one a line.")],
    name: Annotated[str | None, Option(help="The style's name. By default, the file's.")] = None,
) -> None:
    """Add a style to a whitening model, with no training."""
    note(f"{model} now has the styles {', '.join(retone.add_style(model, file, name).styles)}.")


def inspect(
    models: Annotated[
        list[str], Argument(metavar="MODEL...", help="A folder or a built-in name. Several share one figure.")
    ],
    plots: Annotated[Path | None, Option(metavar="DIR", help="Draw a whitening or deepstyle model's figures.")] = None,
    sentence: Annotated[str | None, Option(help="Show a deepstyle encoder's self-attention to this.")] = None,
) -> None:
    """Show a model's styles, settings and scores, and what it learnt."""
    opened = [retone.load(model) for model in models]
    found: list[dict[str, list[str]]] = [{} for _ in opened]
    if plots is not None or sentence is not None:
        with needs_extra("train", "Drawing figures"):
            from retone.evaluation.plots import examine
        found = examine(opened, plots, sentence)
    sections = (
        section for model, more in zip(opened, found, strict=True) for section in (_sections(model) | more).items()
    )
    print("\n\n".join("\n  ".join([title, *lines]) for title, lines in sections))


def _sections(model: retone.Model) -> dict[str, list[str]]:
    config, training = model.config, model.config.training
    return {
        "Model": [f"name: {model.folder.resolve().name}", f"method: {config.method}", f"language: {config.language}"],
        "Styles": [f"{style}: {training['examples'][style]:,} examples" for style in config.styles],
        "Training": [f"{key}: {value}" for key, value in training.items() if key != "examples" and value is not None],
        "Settings": [f"{key}: {'default' if value is None else value}" for key, value in config.settings.items()],
        "Scores on dev": [f"{key}: {value}" for key, value in config.scores.items()],
        **model.method.describe(),
    }
