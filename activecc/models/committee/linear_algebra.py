"""Small pieces of linear algebra that the model's parts share."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist

from activecc._arrays import Array

_DISTANCE_SAMPLE = 300
_LEAST_LOGIT = -40  # keeps float32 clear of denormal numbers, which are slow


def squared_distances(A: Array, B: Array) -> Array:
    squared = A @ (-2 * B.T)
    squared += np.einsum("ij,ij->i", A, A)[:, None]
    squared += np.einsum("ij,ij->i", B, B)
    return np.maximum(squared, 0, out=squared)


def typical_distance(Z: Array, metric: str = "euclidean") -> float:
    """The median distance between distinct rows, from an even sample."""
    apart = pdist(Z[:: 1 + len(Z) // _DISTANCE_SAMPLE], metric)
    apart = apart[apart > 1e-6 * apart.max(initial=0)]
    return float(np.median(apart)) if len(apart) else 1.0


def whitener(residuals: Array, shrinkage: float) -> Array:
    """A map under which the residuals vary alike in all directions, up to the `shrinkage`."""
    spread, axes = np.linalg.eigh((residuals.T @ residuals).astype(float))
    spread = spread.clip(0) + (shrinkage * spread.mean() or 1.0)
    return (axes * np.sqrt(spread.min() / spread)).astype(np.float32)


def membership(labels: Array, count: int) -> sparse.csc_array:
    """Groups by rows, with a one where the row is in the group."""
    ones, starts = np.ones(len(labels), np.float32), np.arange(len(labels) + 1)
    return sparse.csc_array((ones, labels, starts), shape=(count, len(labels)))


def means(points: Array, labels: Array, count: int) -> Array:
    sizes = np.bincount(labels, minlength=count).clip(1).astype(np.float32)
    return membership(labels, count) @ points / sizes[:, None]


def remoteness(points: Array, labels: Array, count: int) -> Array:
    """Each point's squared distance from the mean of its group."""
    return np.square(points - means(points, labels, count)[labels]).sum(axis=1)


def softmax(logits: Array) -> Array:
    """Along the last axis."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    np.exp(np.maximum(shifted, _LEAST_LOGIT, out=shifted), out=shifted)
    return normalised(shifted)


def normalised(weights: Array) -> Array:
    """In place, so that each row sums to one."""
    weights /= np.einsum("...j->...", weights)[..., None]
    return weights


def best_of_each(labels: Array, merit: Array, count: int) -> Array:
    """For each label the position with the highest merit, and −1 if there is none."""
    best = np.full(count, -1)
    order = np.argsort(-merit, kind="stable")
    found, first = np.unique(labels[order], return_index=True)
    best[found] = order[first]
    return best
