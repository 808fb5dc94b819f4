"""Distances between chosen rows, under any dissimilarity."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from activecc._arrays import Array, Matrix, blocks, check_features, dense
from activecc.errors import InputError

Metric: TypeAlias = str | Callable[[Array, Array], float]

_SKLEARN_METRICS = {"cosine", "cityblock", "manhattan", "l1"}  # these take sparse rows
_CANCELLATION = 1e-5  # a squared distance below this share of the norms has lost too many digits
_STATISTICS_CELLS = 1 << 24


class Dissimilarity:
    """Symmetric distances by row position, zero from a row to itself.

    `metric` is a name of scipy's, a function of two rows, or "precomputed" for a square `X`.
    A function or matrix that is not symmetric counts with the mean of its two directions.
    """

    scales: Array | None = None

    def __init__(self, X: Matrix, metric: Metric = "euclidean") -> None:
        if not (isinstance(metric, str) or callable(metric)):
            raise InputError(
                "metric must be a name or a function of two rows. "
                "Pass a matrix of dissimilarities as X, with metric='precomputed'."
            )
        self.X = check_features(X)
        self.metric = "euclidean" if metric == "l2" else metric
        self.n_rows, self._width = self.X.shape
        if metric == "precomputed" and (self.n_rows != self._width or sparse.issparse(self.X)):
            raise InputError(
                f"A precomputed X must be a dense square matrix, but its shape is {self.X.shape}."
            )
        if sparse.issparse(self.X):
            self._width = 1 + self.X.nnz // self.n_rows
        self._options = self._whole_data_options()

    def scaled(self, scales: Array) -> Dissimilarity:
        """Between the same dense rows, with each feature multiplied by its scale."""
        found = copy(self)
        found.scales = scales
        return found

    def _whole_data_options(self) -> dict[str, Any]:
        """scipy would estimate these anew from each block, and so change the metric."""
        if self.metric not in ("seuclidean", "mahalanobis"):
            return {}
        rows = dense(self.X[:: 1 + self.n_rows * self.X.shape[1] // _STATISTICS_CELLS])
        if self.metric == "mahalanobis":
            return {"VI": np.linalg.pinv(np.atleast_2d(np.cov(rows, rowvar=False)), hermitian=True)}
        variance = rows.var(axis=0, ddof=1, dtype=float)
        return {"V": np.where(variance > 0, variance, 1.0)}

    def between(self, a: Array, b: Array) -> Array:
        """The distance from each of the rows `a` to each of the rows `b`."""
        if self.metric == "euclidean":
            return self._euclidean(a, b)
        if self.metric == "precomputed":
            distances = (self.X[np.ix_(a, b)] + self.X[np.ix_(b, a)].T.astype(float)) / 2
        else:
            distances = self._across(self._rows(a), self._rows(b))
        distances[a[:, None] == b] = 0
        return self._checked(distances)

    def from_new(self, rows: Matrix) -> Array:
        """The distance from each of some new rows to every row."""
        return self._checked(self._across(rows, self.X))

    def paired(self, a: Array, b: Array) -> Array:
        """The distance from each row of `a` to the row of `b` in the same place."""
        distances = np.empty(len(a))
        if self.metric == "euclidean":
            for part in blocks(len(a), self._width):
                distances[part] = row_norms(self._rows(a[part]) - self._rows(b[part]))
        elif callable(self.metric):
            for part in blocks(len(a), self.X.shape[1]):
                ends = zip(dense(self.X[a[part]]), dense(self.X[b[part]]), strict=True)
                distances[part] = [(self.metric(u, v) + self.metric(v, u)) / 2 for u, v in ends]
            distances[a == b] = 0
        else:
            for part in blocks(len(a), 1, cells=128):
                distances[part] = self.between(a[part], b[part]).diagonal()
        return self._checked(distances)

    def _rows(self, positions: Array) -> Matrix:
        rows = self.X[positions].astype(float, copy=False)
        return rows if self.scales is None else rows * self.scales

    def _euclidean(self, a: Array, b: Array) -> Array:
        A, B = self._rows(a), self._rows(b)
        if not sparse.issparse(A):
            origin = A.mean(axis=0)
            A, B = A - origin, B - origin
        norms = row_norms(A, squared=True)[:, None] + row_norms(B, squared=True)
        squares = safe_sparse_dot(-2 * A, B.T, dense_output=True)
        squares += norms
        norms *= _CANCELLATION
        i, j = np.divmod(np.flatnonzero(squares < norms), len(b))
        squares[i, j] = self.paired(a[i], b[j]) ** 2
        return np.sqrt(squares, out=squares)

    def _across(self, A: Matrix, B: Matrix) -> Array:
        if callable(self.metric):
            A, B = dense(A), dense(B)
            return (cdist(A, B, self.metric) + cdist(B, A, self.metric).T) / 2
        if self.metric in _SKLEARN_METRICS:
            return pairwise_distances(A, B, metric=self.metric)
        try:
            return cdist(dense(A), dense(B), self.metric, **self._options)
        except ValueError as error:
            raise InputError(
                f"The metric {self.metric!r} cannot be used ({error}). Give a name that "
                "scipy.spatial.distance.cdist knows, 'precomputed', or a function of two rows."
            ) from error

    def _checked(self, distances: Array) -> Array:
        if not (np.isfinite(distances) & (distances > -1e-9)).all():
            raise InputError(
                f"The metric {self.metric!r} gave a negative or undefined distance. "
                "Use a dissimilarity that is finite and at least 0 for these rows."
            )
        return np.maximum(distances, 0)
