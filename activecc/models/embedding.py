"""From the user's rows and metric to a few Euclidean coordinates."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd, row_norms

from activecc._arrays import Array, Matrix, blocks, dense
from activecc.measures.dissimilarity import Dissimilarity, Metric

_LANDMARKS = 300
_SAMPLE = 4_000
_LINEAR = ("euclidean", "l2", "cosine")
_LEAST_AXIS = 1e-3  # the variance of an axis that is kept, over that of the largest
_USUAL, _WILD = 0.95, 3  # a row is wild past so many times this quantile of the distances


@dataclass(frozen=True)
class Embedding:
    """Gives any rows centred float32 coordinates, of which no row's lie past twice the `radius`.

    Wide data keeps its leading principal `axes`. A metric other than the Euclidean and the cosine
    goes through landmark scaling (de Silva and Tenenbaum 2004).

    Attributes
    ----------
    columns : the columns that count: of sparse rows those in use, of distances the landmarks'
    landmarks : the rows that other metrics measure from
    """

    metric: Metric
    columns: Array | None = None
    landmarks: Array | None = None
    axes: Array | None = None
    centre: Array | None = None
    radius: float = 1.0

    @classmethod
    def weighted(cls, X: Array, rows: Array, scales: Array, most: int, seed: int) -> Embedding:
        """Under the Euclidean metric, with each feature multiplied by its scale."""
        used = np.flatnonzero(scales)
        scaled = (X[np.ix_(rows, used)] * scales[used]).astype(X.dtype)
        plain = cls.fit(scaled, np.arange(len(rows)), "euclidean", most, seed)
        axes = np.diag(scales[used]) if plain.axes is None else scales[used, None] * plain.axes
        return replace(plain, columns=used, axes=axes)

    @classmethod
    def fit(cls, X: Matrix, rows: Array, metric: Metric, most: int, seed: int) -> Embedding:
        if metric in _LINEAR:
            is_wide = X.shape[1] > most
            # Hashed text has millions of unused columns.
            used = np.union1d(X[rows].indices, [0]) if is_wide and sparse.issparse(X) else None
            found = cls(metric, used)
            raw = found._raw(X[rows])
            raw = raw[_ordinary(row_norms(raw if used is not None else raw - np.median(raw, 0)))]
            centre = np.asarray(raw.mean(axis=0, dtype=float)).ravel()
            if is_wide:
                centred = raw if used is not None else raw - centre.astype(raw.dtype)
                axes = randomized_svd(centred, min(most, *raw.shape), random_state=seed)[2].T
                found, centre = replace(found, axes=axes), centre @ axes
        else:
            found, centre = cls._scale(X, rows, metric, most, seed)
        unscaled: Embedding = replace(found, centre=centre)
        return replace(unscaled, radius=_radius(row_norms(unscaled._centred(X[rows]))))

    @classmethod
    def _scale(
        cls, X: Matrix, rows: Array, metric: Metric, most: int, seed: int
    ) -> tuple[Embedding, Array]:
        chosen = np.random.default_rng(seed).permutation(rows)[:_LANDMARKS]
        apart = Dissimilarity(X, metric).between(chosen, chosen)
        ordinary = _ordinary(np.median(apart, axis=0))
        chosen, squared = chosen[ordinary], apart[np.ix_(ordinary, ordinary)] ** 2
        mean = squared.mean(axis=0)
        spread, axes = np.linalg.eigh((mean + mean[:, None] - mean.mean() - squared) / 2)
        count = np.clip((spread > _LEAST_AXIS * spread[-1]).sum(), 1, most)
        axes = -0.5 * axes[:, -count:] / np.sqrt(spread[-count:].clip(1e-300))
        if metric == "precomputed":
            return cls(metric, columns=chosen, axes=axes), mean @ axes
        return cls(metric, landmarks=dense(X[chosen]), axes=axes), mean @ axes

    @property
    def is_reduced(self) -> bool:
        """Whether the coordinates are principal axes of many features."""
        return (
            self.metric in _LINEAR and self.axes is not None and len(self.axes) > len(self.axes.T)
        )

    def _raw(self, X: Matrix) -> Matrix:
        if self.landmarks is not None:
            return Dissimilarity(self.landmarks, self.metric).from_new(dense(X)) ** 2
        if self.metric == "cosine":
            X = normalize(X)
        X = dense(X) if self.columns is None else X[:, self.columns]
        return X.astype(float) ** 2 if self.metric == "precomputed" else X

    def _centred(self, X: Matrix) -> Array:
        raw = self._raw(X)
        return (raw if self.axes is None else raw @ self.axes) - self.centre

    def width(self, X: Matrix) -> int:
        """How many numbers `transform` holds for a row of `X` while it works."""
        return (0 if sparse.issparse(X) else X.shape[1]) + _LANDMARKS * (self.axes is not None) + 1

    def transform(self, X: Matrix) -> Array:
        parts = []
        for block in blocks(X.shape[0], self.width(X)):
            Z = self._centred(X[block]) / self.radius
            # One wild value must not become the whole of the data's variance.
            reach = row_norms(Z)
            far = reach > 1
            Z[far] *= ((2 - 1 / reach[far]) / reach[far])[:, None]
            parts.append(Z.astype(np.float32))
        return np.concatenate(parts)


def euclidean_rows(X: Matrix, metric: Metric, seed: int) -> Matrix:
    """Rows between which the Euclidean distance follows the `metric`, as k-means needs them."""
    if metric in _LINEAR:
        return normalize(X) if metric == "cosine" else X
    sample = np.arange(0, X.shape[0], 1 + X.shape[0] // _SAMPLE)
    return Embedding.fit(X, sample, metric, _LANDMARKS, seed).transform(X)


def _radius(remoteness: Array) -> float:
    usual = np.quantile(remoteness, _USUAL, method="lower")
    return _WILD * float(usual or remoteness.max()) or 1.0


def _ordinary(remoteness: Array) -> Array:
    return remoteness <= _radius(remoteness)
