"""Cluster ids that stay the same from one answer to the next."""

from __future__ import annotations

import numpy as np
from scipy.optimize import linear_sum_assignment

from activecc._arrays import Array


def carry_ids(labels: Array, n_clusters: int, previous: Array | None) -> Array:
    """An id for each cluster: that of the previous cluster it overlaps most, or the lowest free."""
    if previous is None:
        return np.arange(n_clusters)
    overlap = np.zeros((n_clusters, previous.max() + 1))
    np.add.at(overlap, (labels, previous), 1)
    new, old = linear_sum_assignment(overlap, maximize=True)
    shared = overlap[new, old] > 0
    ids = np.full(n_clusters, -1)
    ids[new[shared]] = old[shared]
    ids[ids < 0] = np.setdiff1d(np.arange(n_clusters), ids)[: (ids < 0).sum()]
    return ids
