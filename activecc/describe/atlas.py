"""A flat map of a sample of the data."""

from __future__ import annotations

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

from activecc._arrays import Array, Matrix, dense

_ROWS_FOR_TSNE = 1000
_FEWEST_FOR_TSNE = 30
_NEIGHBOURS = 6


class Atlas:
    """`points` holds the places of `rows`, each coordinate from 0 to 1.

    The first rows of `sample` are laid out, and the others go among their neighbours.
    """

    def __init__(self, X: Matrix, sample: Array) -> None:
        self._X, self.rows = X, sample
        self._features = np.asarray(dense(X[sample]), float)
        flat = _flatten(self._features)
        self.points = (flat - flat.min(axis=0)) / np.maximum(np.ptp(flat, axis=0), 1e-12)

    def place(self, row: int) -> list[float]:
        """Where a row is or, if it is not on the map, its nearest neighbour there."""
        distances = np.square(self._features - dense(self._X[[row]])).sum(axis=1)
        distances[self.rows == row] = -1
        return self.points[distances.argmin()].round(4).tolist()


def _flatten(features: Array) -> Array:
    n_rows, width = features.shape
    if width <= 2 or not np.ptp(features, axis=0).any():
        return np.column_stack([features, np.random.default_rng(0).random(n_rows)])[:, :2]
    axes = PCA(min(50, n_rows, width), random_state=0).fit_transform(features)
    if n_rows < _FEWEST_FOR_TSNE:
        return axes[:, :2]
    first, rest = axes[:_ROWS_FOR_TSNE], axes[_ROWS_FOR_TSNE:]
    flat = TSNE(perplexity=min(30, n_rows / 4), max_iter=400, random_state=0).fit_transform(first)
    return np.vstack([flat, _among_neighbours(rest, first, flat)]) if len(rest) else flat


def _among_neighbours(features: Array, laid_out: Array, points: Array) -> Array:
    distances, nearest = (
        NearestNeighbors(n_neighbors=_NEIGHBOURS).fit(laid_out).kneighbors(features)
    )
    places = points[nearest]
    # A neighbour on another island of the map would pull the row into the sea between them.
    away = np.square(places - places[:, :1]).sum(axis=2)
    weights = 1 / ((distances + 1e-9) * (1 + away))
    return (places * weights[..., None]).sum(axis=1) / weights.sum(axis=1, keepdims=True)
