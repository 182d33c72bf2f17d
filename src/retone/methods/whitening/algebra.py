"""A style as a mean and a covariance, and the map from one style to another."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

FLOOR = 1e-4  # Added to each eigenvalue, as a share of their mean, so that the inverse root stays finite.


@dataclass
class Style:
    mean: np.ndarray
    covariance: np.ndarray

    @classmethod
    def of(cls, batches: Iterable[np.ndarray]) -> Style:
        """From batches of vectors [batch, width], in one pass."""
        count, total, products = 0, np.zeros(1), np.zeros(1)
        for batch in batches:
            vectors = batch.astype(np.float64)
            count, total, products = (count + len(vectors), total + vectors.sum(0), products + vectors.T @ vectors)
        mean = total / count
        covariance = (products - count * np.outer(mean, mean)) / max(count - 1, 1)
        # With few vectors for their width, the small eigenvalues are noise: pull them towards the mean one.
        shrinkage = min(1.0, (len(mean) / count) ** 2)
        sphere = np.eye(len(mean)) * np.trace(covariance) / len(mean)
        return cls(mean, covariance + shrinkage * (sphere - covariance) / 2)

    @cached_property
    def _roots(self) -> tuple[np.ndarray, np.ndarray]:
        """The covariance to the powers -1/2 and 1/2."""
        values, vectors = np.linalg.eigh(self.covariance)
        roots = np.sqrt(values.clip(0) + FLOOR * max(values.mean(), 1e-9))
        return (vectors / roots) @ vectors.T, (vectors * roots) @ vectors.T

    def whiten(self, vectors: np.ndarray) -> np.ndarray:
        """ZCA whitening: this style's vectors come out with zero mean and identity covariance."""
        return (vectors - self.mean) @ self._roots[0]

    def stylize(self, white: np.ndarray) -> np.ndarray:
        """The inverse: white vectors come out with this style's mean and covariance."""
        return white @ self._roots[1] + self.mean


def affine_map(source: Style, target: Style) -> tuple[np.ndarray, np.ndarray]:
    """Whitening and then stylizing, as one matrix and one offset."""
    offset = target.stylize(source.whiten(np.zeros_like(source.mean)))
    return target.stylize(source.whiten(np.eye(len(offset)))) - offset, offset
