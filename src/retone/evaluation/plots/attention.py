"""The encoder's self-attention to one sentence, as in Figure 5 of Wang, Lin and Yang (2021)."""

from math import ceil

import numpy as np
from matplotlib.figure import Figure

from retone.errors import RetoneError
from retone.evaluation.plots.canvas import legible
from retone.text.tokens import Words

MAX_WORDS = 60
MAX_LABEL = 20  # Characters.


def checked(words: Words) -> Words:
    if not 0 < len(words) <= MAX_WORDS:
        raise RetoneError(f"--sentence takes 1 to {MAX_WORDS} words and marks, not {len(words)}.")
    return words


def figure(words: Words, weights: np.ndarray) -> Figure:
    """`weights` is [layers, heads, from, to]. Each layer gets a panel, with the mean of its heads."""
    layers, labels = weights.mean(1), [legible(word[:MAX_LABEL]) for word in words]
    columns = min(len(layers), 4 if len(words) <= 14 else 2)
    rows, side = ceil(len(layers) / columns), max(2.0, 0.19 * len(words))
    margin = 0.5 + 0.08 * max(map(len, labels))
    page = Figure(figsize=(side * columns + margin + 1, (side + margin) * rows + 0.3), layout="constrained")
    grid = page.subplots(rows, columns, squeeze=False, sharey=True)
    for number, (axes, layer) in enumerate(zip(grid.flat, layers, strict=False), 1):
        image = axes.imshow(layer, cmap="Blues", vmin=0, vmax=layers.max())
        axes.set_xticks(range(len(words)), labels, rotation=90)
        axes.set_yticks(range(len(words)), labels)
        axes.set_title(f"layer {number}")
    for unused in grid.flat[len(layers) :]:
        unused.set_visible(False)
    page.supylabel("this word", size="medium")
    page.supxlabel("attends to this word", size="medium")
    page.colorbar(image, ax=grid, label="weight", shrink=0.8, pad=0.02)
    return page


def shares(words: Words, weights: np.ndarray) -> list[str]:
    """How much of all the attention each word gets, over layers and heads."""
    return [f"{word}: {share:.1%}" for word, share in zip(words, weights.mean((0, 1, 2)), strict=True)]
