"""The papers' figures of what a model learnt, and the numbers behind them."""

from pathlib import Path
from typing import Any

from retone.console import note
from retone.errors import RetoneError
from retone.evaluation.markdown import markdown_table
from retone.evaluation.plots import attention, canvas, eigenvectors, embeddings
from retone.model import Model
from retone.text.tokens import tokenize

Sections = dict[str, list[str]]


def examine(models: list[Model], folder: Path | None, sentence: str | None) -> list[Sections]:
    """Draw the models' figures in `folder`, if there is one. Return what to print for each model."""
    for model in models:
        name, method = model.folder.resolve().name, model.config.method
        if sentence is not None and method != "deepstyle":
            raise RetoneError(f"--sentence shows a deepstyle model's self-attention, and {name} is {method}.")
        if method not in ("whitening", "deepstyle"):
            raise RetoneError(f"--plots draws whitening and deepstyle models, and {name} is {method}.")
    sections: list[Sections] = [{} for _ in models]
    files: dict[str, Any] = {}
    with canvas.style():
        for number, (model, printed) in enumerate(zip(models, sections, strict=True), 1):
            learnt: Any = model.method
            suffix = f"-{number}" * (len(models) > 1)
            if model.config.method == "whitening":
                files[f"eigenvectors{suffix}.png"] = eigenvectors.figure(model.styles, learnt.styles)
                header, *rows = table = eigenvectors.distances(model.styles, learnt.styles)
                files[f"distances{suffix}.md"] = markdown_table(table, [eigenvectors.MEASURE])
                printed["Distances between styles"] = [
                    f"{pair}: {total} ({header[2]} {means}, {header[3]} {shapes})"
                    for pair, total, means, shapes in rows
                ]
            elif sentence is not None:
                words, weights = learnt.attention(attention.checked(tokenize(sentence).words))
                files[f"attention{suffix}.png"] = attention.figure(words, weights)
                printed["Share of the attention"] = attention.shares(words, weights)
        if folder is None:
            return sections
        if embedded := [model for model in models if model.config.method == "deepstyle"]:
            files["embeddings.png"] = embeddings.figure(embedded)
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            canvas.save(content, folder / name)
    note(f"Wrote {', '.join(files)} in {folder}.")
    return sections
