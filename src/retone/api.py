"""The functions that `import retone` offers."""

import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from retone import builtin, methods, store
from retone.errors import RetoneError
from retone.model import Model

PathLike = str | os.PathLike[str]


def load(model: PathLike, device: str = "auto") -> Model:
    """Open a model folder, or a built-in model by name."""
    folder, built_in = Path(model), builtin.folders()
    if str(model) in built_in and not (folder / store.CONFIG).exists():
        folder = built_in[str(model)]
    if not folder.exists():
        if folder.with_name(folder.name + ".partial").exists():
            raise RetoneError(f"The training of {folder} has not finished. Repeat its command with --resume.")
        raise RetoneError(f"There is no model at {folder}. Give a model's folder, or one of: {', '.join(built_in)}.")
    return Model(folder, device)


def train(
    corpus: Any,
    out: PathLike,
    *,
    method: str = methods.DEFAULT,
    settings: Mapping[str, Any] | None = None,
    minutes: float | None = None,
    seed: int = 0,
    device: str = "auto",
    paired: bool = False,
    pairs: Any = None,
    resume: bool = False,
    overwrite: bool = False,
    text: str | None = None,
    label: str | None = None,
    style: Mapping[str, Any] | None = None,
    sheet: str | None = None,
    about: str | None = None,
) -> Model:
    """Train a model, save it in the folder `out`, and return it.

    `corpus` is a folder, a table file, a dataframe, or a dict of each style's texts. `text` and `label` name
    a table's columns, and `style` maps each style to its labels. `sheet` picks a workbook's sheet, and `about`
    goes on the model card. `pairs` adds worked examples to the corpus, with a column or file for each style.
    """
    started = time.monotonic()
    from retone.corpus.read import Corpus, read_corpus, read_pairs
    from retone.run import Run, folder_for
    from retone.training import train_model

    parsed = methods.parse_settings(method, settings or {})
    if minutes is not None and not 0 < minutes < float("inf"):
        raise RetoneError(f"--minutes must be above 0, not {minutes}.")
    if not 0 <= seed < 2**32:
        raise RetoneError(f"--seed must be from 0 to {2**32 - 1}, not {seed}.")
    if (paired or pairs is not None) and not parsed.learns_from_pairs:
        option = "--paired" if paired else "--pairs"
        raise RetoneError(f"The {method} method does not learn from pairs. Leave out {option}, or use edit.")
    out = Path(out)
    checkpoints = folder_for(out, resume=resume, overwrite=overwrite)
    store.check_destination(out, overwrite)
    if not isinstance(corpus, Corpus):
        corpus = read_corpus(corpus, paired=paired, text=text, label=label, styles=style, sheet=sheet)
    worked = None if pairs is None else read_pairs(pairs, corpus.styles)
    run = Run(checkpoints, seed, minutes, device, started)
    train_model(corpus, method, parsed, run, out, pairs=worked, resume=resume, overwrite=overwrite, about=about)
    return Model(out, device)


def add_style(model: PathLike, examples: PathLike | Iterable[str], name: str | None = None) -> Model:
    """Add a style to a whitening model's folder, from a text file or a list of texts, with no training."""
    from retone import training
    from retone.corpus.files import read_lines

    if isinstance(examples, str | os.PathLike):
        name, examples = name or Path(examples).stem, read_lines(Path(examples))
    opened = load(model)
    training.add_style(opened, name or "", list(examples))
    return Model(opened.folder)
