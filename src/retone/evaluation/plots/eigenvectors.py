"""Each style's covariance as a heat map of its eigenvectors, as in Figure 1 of Huang and Zhang (2020)."""

from itertools import combinations
from math import ceil
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from retone.evaluation.plots.canvas import DPI, legible
from retone.methods.whitening.algebra import Style

COUNT = 50
COLUMNS = 6  # Styles side by side.
MEASURE = "The 2-Wasserstein distance between Gaussians. Its square is the sum of the squares of the two parts."


def aligned_eigenvectors(styles: list[Style]) -> np.ndarray:
    """[styles, width, COUNT], the largest eigenvalue first.

    An eigenvector's sign is arbitrary. Each gets the one that points it the way of the first style's of its rank.
    """
    vectors = np.stack([np.linalg.eigh(style.covariance).eigenvectors[:, ::-1][:, :COUNT] for style in styles])
    first = vectors[0] * np.sign(np.take_along_axis(vectors[0], abs(vectors[0]).argmax(0)[None], 0))
    return vectors * np.where((vectors * first).sum(1, keepdims=True) < 0, -1, 1)


def figure(names: list[str], styles: list[Style]) -> Figure:
    vectors = aligned_eigenvectors(styles)
    _, width, count = vectors.shape
    columns, bands = min(len(names), COLUMNS), ceil(len(names) / COLUMNS)
    heights = [max(2.6, width / DPI), 1.8]  # In inches, with a pixel for each dimension.
    page = Figure(figsize=(2.1 * columns + 1.3, (sum(heights) + 1.1) * bands), layout="constrained")
    grid = page.subplots(2 * bands, columns, squeeze=False, sharey="row", height_ratios=heights * bands)
    limit = np.quantile(abs(vectors), 0.99)
    for at, name in enumerate(names):
        band, column = divmod(at, columns)
        above, below = grid[2 * band : 2 * band + 2, column]
        common: dict[str, Any] = {"cmap": "RdBu_r", "aspect": "auto", "interpolation": "nearest"}
        entries = above.imshow(
            vectors[at], vmin=-limit, vmax=limit, extent=(0.5, count + 0.5, width + 0.5, 0.5), **common
        )
        cosines = below.imshow(
            vectors[0].T @ vectors[at], vmin=-1, vmax=1, extent=(0.5, count + 0.5, count + 0.5, 0.5), **common
        )
        above.set_title(legible(name))
        below.set_xlabel("eigenvector")
        if column == 0:
            above.set_ylabel("dimension")
            below.set_ylabel(f"eigenvector of {legible(names[0])}")
            page.colorbar(entries, ax=grid[2 * band], label="entry", extend="both", aspect=30, pad=0.02)
            page.colorbar(cosines, ax=grid[2 * band + 1], label="cosine", pad=0.02)
    for unused in grid[-2:, (len(names) - 1) % columns + 1 :].flat:
        unused.set_visible(False)
    return page


def distances(names: list[str], styles: list[Style]) -> list[list[str]]:
    """A header, and a row for each pair of styles."""
    roots = [_root(style.covariance) for style in styles]
    table = [["styles", "distance", "means", "covariances"]]
    for one, other in combinations(range(len(names)), 2):
        means = np.linalg.norm(styles[one].mean - styles[other].mean)
        spread = np.trace(styles[one].covariance + styles[other].covariance)
        bures = np.sqrt(max(0, spread - 2 * np.linalg.norm(roots[one] @ roots[other], "nuc")))
        table.append(
            [f"{names[one]} and {names[other]}", *(f"{d:.3f}" for d in (np.hypot(means, bures), means, bures))]
        )
    return table


def _root(covariance: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(values.clip(0))) @ vectors.T
