"""Cluster ids that last from one partition to the next."""

from __future__ import annotations

import numpy as np
from scipy.optimize import linear_sum_assignment

from activecc._arrays import Array


def carry_ids(labels: Array, count: int, previous: Array) -> Array:
    """Each cluster's id: that of the previous cluster it overlaps most, or the lowest unused."""
    width = int(previous.max()) + 1
    overlap = np.bincount(labels * width + previous, minlength=count * width).reshape(count, width)
    new, old = linear_sum_assignment(overlap, maximize=True)
    shared = overlap[new, old] > 0
    ids = np.full(count, -1)
    ids[new[shared]] = old[shared]
    ids[ids < 0] = np.setdiff1d(np.arange(count + width), previous)[: (ids < 0).sum()]
    return ids
