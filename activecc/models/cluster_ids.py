"""Cluster ids that last from one partition to the next."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from scipy.optimize import linear_sum_assignment

from activecc._arrays import Array


def carry_ids(
    labels: Array, count: int, previous: Array, fixed: Mapping[int, int], reserved: Array
) -> Array:
    """Each cluster's id: that of the previous cluster it overlaps most, or the lowest unused.

    Some clusters' ids are `fixed`, and no other cluster gets one of the `reserved`.
    """
    width = int(previous.max()) + 1
    overlap = np.bincount(labels * width + previous, minlength=count * width).reshape(count, width)
    overlap[list(fixed)] = overlap[:, reserved[reserved < width]] = 0
    new, old = linear_sum_assignment(overlap, maximize=True)
    shared = overlap[new, old] > 0
    ids = np.full(count, -1)
    ids[new[shared]] = old[shared]
    ids[list(fixed)] = list(fixed.values())
    ids[ids < 0] = unused_ids(np.r_[previous, reserved], int((ids < 0).sum()))
    return ids


def unused_ids(taken: Array, count: int) -> Array:
    """The `count` lowest."""
    return np.setdiff1d(np.arange(taken.max(initial=0) + 1 + count), taken)[:count]
