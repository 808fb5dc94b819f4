"""How far a row is from a centre: Euclidean, or by one learned metric, or one for each cluster."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import row_norms

from activecc._arrays import Array, Matrix, dense
from activecc.cluster.kmeans.rows import squared

# From a block of rows to their costs in each cluster (axis 0), up to a constant for each row.
Scorer = Callable[[Matrix], Array]

_LEAST_SHARE = 0.01  # cannot-links may shrink a variance to this share of the cluster's own


def linear_scorer(weights: Array, offsets: Array, dtype: np.dtype) -> Scorer:
    weights, offsets = weights.astype(dtype), offsets.astype(dtype)[:, None]

    def score(block: Matrix) -> Array:
        scores = np.ascontiguousarray(weights @ block.T)
        scores += offsets
        return scores

    return score


class Euclidean:
    """The plain squared distance."""

    def scorer(self, centres: Array, dtype: np.dtype) -> Scorer:
        return linear_scorer(-2 * centres, row_norms(centres, squared=True), dtype)


class Diagonal:
    """A weight for each column. Axis 0 of all arrays runs over the metrics: one, or k.

    `spread` is the inverse of the `matrices` A.
    """

    def __init__(self, spread: Array) -> None:
        self.spread, self.matrices = spread, 1 / spread
        self.log_det = -np.log(spread).sum(axis=1)

    def scorer(self, centres: Array, dtype: np.dtype) -> Scorer:
        pulled = centres * self.matrices
        linear = linear_scorer(-2 * pulled, (pulled * centres).sum(axis=1) - self.log_det, dtype)
        if len(self.matrices) == 1:
            return linear
        weights = self.matrices.astype(dtype)
        return lambda block: linear(block) + weights @ squared(block).T

    def lengths(self, steps: Matrix) -> Array:
        """Each step's squared length under each metric."""
        return squared(steps) @ self.matrices.T

    def transform(self, block: Matrix, metric: int = 0) -> Matrix:
        root = np.sqrt(self.matrices[metric]).astype(block.dtype)
        return block @ sparse.diags_array(root) if sparse.issparse(block) else block * root

    @staticmethod
    def outer(steps: Matrix, weights: Array) -> Array:
        """Σ w·s·sᵀ, for each column of weights."""
        return weights.T @ squared(steps)

    @staticmethod
    def embed(diagonal: Array) -> Array:
        return diagonal

    @staticmethod
    def positive(spread: Array, reference: Array) -> Array:
        return np.maximum(spread, _LEAST_SHARE * reference)


class Full:
    """Mahalanobis metrics, with the same members as `Diagonal`."""

    def __init__(self, spread: Array) -> None:
        self.spread = spread
        # Through correlations, so that columns of very different scales cost no precision.
        scale = np.sqrt(np.diagonal(spread, axis1=1, axis2=2))[:, :, None]
        values, vectors = np.linalg.eigh(spread / scale / scale.mT)
        values = np.maximum(values, 1e-14)
        self._roots = (vectors / np.sqrt(values)[:, None]) @ vectors.mT / scale
        self.matrices = self._roots @ self._roots.mT
        self.log_det = -np.log(values).sum(axis=1) - 2 * np.log(scale).sum(axis=(1, 2))

    def scorer(self, centres: Array, dtype: np.dtype) -> Scorer:
        pulled = (centres[:, None] @ self.matrices)[:, 0]
        linear = linear_scorer(-2 * pulled, (pulled * centres).sum(axis=1) - self.log_det, dtype)
        if len(self.matrices) == 1:
            return linear
        return lambda block: linear(block) + self.lengths(block).T

    def lengths(self, steps: Matrix) -> Array:
        return np.column_stack([row_norms(steps @ root, squared=True) for root in self._roots])

    def transform(self, block: Matrix, metric: int = 0) -> Array:
        return block @ self._roots[metric].astype(block.dtype)

    @staticmethod
    def outer(steps: Matrix, weights: Array) -> Array:
        used = ((dense(steps[column != 0]), column[column != 0]) for column in weights.T)
        return np.array([(rows.T * weight) @ rows for rows, weight in used])

    @staticmethod
    def embed(diagonal: Array) -> Array:
        return np.diag(diagonal)

    @staticmethod
    def positive(spread: Array, reference: Array) -> Array:
        raised = np.empty_like(spread)
        for n, (matrix, base) in enumerate(zip(spread, reference, strict=True)):
            values, vectors = linalg.eigh(matrix, base)
            back = base @ vectors
            raised[n] = (back * np.maximum(values, _LEAST_SHARE)) @ back.T
        return raised


Learned = Diagonal | Full
Geometry = Euclidean | Learned
