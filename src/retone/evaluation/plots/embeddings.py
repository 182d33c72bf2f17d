"""Word and label embeddings on their first two principal axes, as in Figure 4 of Wang, Lin and Yang (2021)."""

from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from retone.evaluation.plots.canvas import legible
from retone.model import Model
from retone.text import chinese
from retone.text.tokens import is_lexical

WORDS = 2_000  # The commonest. Rare words' vectors are mostly noise.
NAMED = 16  # In a panel, over all styles.
LEAD = 1.5  # The detector's log-odds at which a word takes a style's colour.
COLUMNS = 4
PLAIN = -1


class Projection(NamedTuple):
    words: list[str]
    styles: np.ndarray  # [words]: each one's style, or PLAIN.
    points: np.ndarray  # [words, 2]
    labels: np.ndarray  # [styles, 2]
    variance: np.ndarray  # [2]: the share that each axis explains.


def project(model: Model) -> Projection:
    """The colours come from the model's detector, which only counts words. So they owe nothing to the vectors."""
    method: Any = model.method
    found = method.embeddings()
    shown = [at for at, word in enumerate(found.words) if is_lexical(word)][:WORDS]
    words = [found.words[at] for at in shown]
    odds = model.detector.log_odds([chinese.ungroup([word]) for word in words])
    second, best = np.sort(odds, 1)[:, -2:].T
    styles = np.where(best - second >= LEAD, odds.argmax(1), PLAIN)

    # By direction alone, because a vector's length mostly tells how common its word is.
    vectors = np.concatenate([found.word_vectors[shown], found.label_vectors]).astype(np.float64)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    vectors -= vectors.mean(0)
    _, values, axes = np.linalg.svd(vectors, full_matrices=False)
    points = vectors @ axes[:2].T
    points *= np.where(points[len(words)] > points[-1], -1, 1)  # The first style is low and left in every panel.
    return Projection(words, styles, points[: len(words)], points[len(words) :], values[:2] ** 2 / (values**2).sum())


def titles(models: list[Model]) -> list[str]:
    """The settings that tell the models apart or, failing that, their names."""
    settings = [model.config.settings for model in models]
    differing = [key for key in settings[0] if any(other.get(key) != settings[0][key] for other in settings)]
    told = [", ".join(f"{key}={values.get(key)}" for key in differing) for values in settings]
    usable = 0 < len(differing) <= 2 and len(set(told)) == len(told)
    return told if usable else [model.folder.resolve().name for model in models]


def figure(models: list[Model]) -> Figure:
    rows = ceil(len(models) / COLUMNS)
    columns, side = ceil(len(models) / rows), 5.5 if len(models) == 1 else 3.6
    page = Figure(figsize=(side * columns, side * rows + 0.4), layout="constrained")
    grid = page.subplots(rows, columns, squeeze=False).flatten()
    names = dict.fromkeys(style for model in models for style in model.styles)
    colours = {style: f"C{at}" for at, style in enumerate(names)}
    projections = list(map(project, models))
    for axes, model, projection, title in zip(grid, models, projections, titles(models), strict=False):
        _scatter(axes, projection, [colours[style] for style in model.styles])
        axes.set_title(legible(title))
    for unused in grid[len(models) :]:
        unused.set_visible(False)
    keys = [(legible(style), colour, "o") for style, colour in colours.items()]
    keys += [("no style", "0.75", "o"), ("a style's label", "0.2", "*")]
    marks = [Line2D([], [], color=colour, marker=marker, linestyle="") for _, colour, marker in keys]
    page.legend(marks, [name for name, *_ in keys], loc="outside lower center", ncols=4 * columns, frameon=False)
    page.draw_without_rendering()  # Names can only be kept apart once the layout is settled.
    for axes, model, projection in zip(grid, models, projections, strict=False):
        _name_words(axes, projection, [colours[style] for style in model.styles])
    return page


def _scatter(axes: Axes, projection: Projection, colours: list[str]) -> None:
    (x, y), (label_x, label_y), styled = projection.points.T, projection.labels.T, projection.styles != PLAIN
    shades = [colours[style] for style in projection.styles[styled]]
    axes.scatter(x[~styled], y[~styled], s=4, color="0.8", linewidths=0)
    axes.scatter(x[styled], y[styled], s=8, c=shades, alpha=0.7, linewidths=0)
    axes.scatter(label_x, label_y, s=220, c=colours, marker="*", edgecolors="black", zorder=4)
    first, second = (f"{share:.1%} of the variance" for share in projection.variance)
    axes.set(xticks=[], yticks=[], xlabel=f"first axis, {first}", ylabel=f"second axis, {second}")
    axes.margins(0.08)


def _name_words(axes: Axes, projection: Projection, colours: list[str]) -> None:
    """Name each style's commonest words, where there is room."""
    backing = {"boxstyle": "square,pad=0.1", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
    frame = axes.get_window_extent()
    taken = [Bbox([star, star]).padded(7) for star in axes.transData.transform(projection.labels)]
    for style, colour in enumerate(colours):
        ink: dict[str, Any] = {"size": 8, "color": np.multiply(to_rgb(colour), 0.6), "va": "bottom", "bbox": backing}
        wanted = len(taken) + max(1, NAMED // len(projection.labels))
        for at in np.flatnonzero(projection.styles == style)[:60]:
            x, y = projection.points[at]
            text = axes.text(x, y, legible(projection.words[at]), in_layout=False, **ink)
            box = text.get_window_extent().padded(1.5)
            if len(taken) < wanted and box.x1 < frame.x1 and not any(map(box.overlaps, taken)):
                taken.append(box)
            else:
                text.remove()
