"""What predicts the answer on each distinct pair, without any vote on that pair."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.neighbors import KDTree

from activecc._arrays import Array
from activecc.annotators.weighing import USUAL_OFFSET, USUAL_SLOPE
from activecc.constraints import ConstraintSet
from activecc.measures.local import local_coherence
from activecc.models.protocol import HasGeometry, Model

# The log odds of "same" for a unit of each signal, until a set's own answers say otherwise.
# The signals are scaled to about the size of log odds, so that one prior suits all the weights.
USUAL_WEIGHTS = {
    "offset": USUAL_OFFSET,
    "model": USUAL_SLOPE,
    "propagation": USUAL_SLOPE,
    "coherence": USUAL_SLOPE,
    "rank": 0.0,
}
_PROPAGATION_SCALE = 10
_COHERENCE_RANGE = 0.05, 0.95
_VICINITY = 320  # the most pairs that are compared with each other
_SLACK = 0.3  # the variance of the difference between two must-linked rows


def signals(model: Model, pairs: Array, same: Array) -> dict[str, Array]:
    """Scores that rise with the chance of "same". `same` is the side that the votes favour."""
    odds = model.left_out_odds()
    found = {"offset": np.ones(len(pairs)), "model": odds}
    if not isinstance(model, HasGeometry):  # no other signal then shares the model's weight
        return found | {"model": odds / USUAL_SLOPE, "rank": _rank(pairs, -odds)}
    lengths = model.distance.paired(*pairs.T)
    return found | _by_geometry(model, pairs, same) | {"rank": _rank(pairs, lengths)}


def _rank(pairs: Array, lengths: Array) -> Array:
    """Where groups are tiny, a row's match is among the nearest of the rows it is paired with."""
    ranks = pd.Series(lengths.repeat(2)).groupby(pairs.ravel()).rank().to_numpy()
    rank = np.log(ranks).reshape(-1, 2).sum(axis=1)
    return rank.mean() - rank


def _by_geometry(model: HasGeometry, pairs: Array, same: Array) -> dict[str, Array]:
    rows, ends = _compact(pairs)
    points = model.whitened(rows)
    propagation, coherence = np.zeros((2, len(pairs)))
    for part in _vicinities(points, ends):
        near, local = _compact(ends[part])
        propagation[part] = _propagated(model.similarity(rows[near]), local, same[part])
        coherence[part] = local_coherence(points[near], ConstraintSet.from_pairs(local, same[part]))
    return {
        "propagation": _PROPAGATION_SCALE * propagation,
        "coherence": np.where(same, 1, -1) * logit(coherence.clip(*_COHERENCE_RANGE)),
    }


def _compact(pairs: Array) -> tuple[Array, Array]:
    rows, ends = np.unique(pairs, return_inverse=True)
    return rows, ends.reshape(-1, 2)


def _vicinities(points: Array, ends: Array) -> list[Array]:
    """The pairs in parts of bounded size, with like pairs together."""
    halvings = max(0, int(np.ceil(np.log2(len(ends) / _VICINITY))))
    corners = np.sort(points[ends], axis=1).reshape(len(ends), -1)
    order = KDTree(corners, leaf_size=_VICINITY // 4).get_arrays()[1]
    return np.array_split(order, 2**halvings)


def _propagated(similarity: Array, ends: Array, same: Array) -> Array:
    """The correlation of each pair's ends in a Gaussian process that knows the other must-links."""
    kernel = similarity.astype(float)
    kernel -= kernel.mean(axis=0)
    kernel -= kernel.mean(axis=1, keepdims=True)
    first, second = ends[same].T
    with_links = kernel[:, first] - kernel[:, second]
    precision = np.linalg.inv(with_links[first] - with_links[second] + _SLACK * np.eye(len(first)))
    gain = with_links @ precision
    # Leaving one must-link out is an update of rank one.
    own = np.zeros((2, len(ends)))
    own[:, same] = gain[ends[same].T, np.arange(len(first))] / np.sqrt(np.diag(precision))

    def covariance(a: int, b: int) -> Array:
        i, j = ends[:, a], ends[:, b]
        return kernel[i, j] - np.einsum("ij,ij->i", gain[i], with_links[j]) + own[a] * own[b]

    return covariance(0, 1) / np.sqrt((covariance(0, 0) * covariance(1, 1)).clip(1e-8))
