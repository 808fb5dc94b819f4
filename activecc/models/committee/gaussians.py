"""The expert that gives each group an ellipsoid of its own."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array
from activecc.models.committee.linear_algebra import membership

_AXES = 20
_TAIL = 20  # degrees of freedom
_PRIOR_ROWS = 0.3  # for each axis, the rows' worth of the pooled shape that a group starts with
_LEAST_SHRINK = 0.02  # of a group's volume, when one row is left out


class Gaussians:
    """Student-t densities on the leading axes of `white`, in which the pooled shape is round."""

    def __init__(self, white: Array) -> None:
        white = white - white.mean(axis=0, dtype=float)
        points = white @ np.linalg.eigh(white.T @ white)[1][:, -_AXES:]
        self._axes = points.shape[1]
        # Every product of two of (x, 1): sums of them are moments, and a density is linear in them.
        self._upper = np.triu_indices(self._axes + 1)
        points = np.column_stack([points / (points.std() or 1), np.ones(len(points))])
        self._products = points[:, self._upper[0]] * points[:, self._upper[1]]

    def log_density(self, placed: Array, count: int) -> Array:
        """Of each site under each group, fitted without that site."""
        d, (i, j) = self._axes, self._upper
        moments = np.empty((count, d + 1, d + 1))
        moments[:, i, j] = moments[:, j, i] = membership(placed, count) @ self._products
        sizes = moments[:, d, d].clip(1)
        centres = moments[:, d, :d] / sizes[:, None]
        scatter = moments[:, :d, :d] - centres[:, :, None] * moments[:, None, d, :d]
        pooled, prior = np.einsum("gii->", scatter) / len(placed) / d + 1e-6, _PRIOR_ROWS * d + 1
        scatter += prior * pooled * np.eye(d)
        offset = np.concatenate([np.broadcast_to(np.eye(d), scatter.shape), -centres[..., None]], 2)
        form = offset.transpose(0, 2, 1) @ np.linalg.solve(scatter, offset)
        leverage = (self._products @ (form[:, i, j] * np.where(i == j, 1, 2)).T).astype(np.float32)
        volume = np.linalg.slogdet(scatter)[1]

        def density(leverage: Array, volume: Array, rows: Array) -> Array:
            squared = np.maximum(leverage, 0) * ((rows + prior) / _TAIL).astype(np.float32)
            base = (d * np.log(rows + prior) - volume).astype(np.float32)
            return base / 2 - (_TAIL + d) / 2 * np.log(1 + squared)  # log1p is far slower

        found, own = density(leverage, volume, sizes), (np.arange(len(placed)), placed)
        # Taking a row out of a scatter matrix is a rank-one change (Sherman and Morrison).
        rest = np.maximum(sizes[placed] - 1, 0.5)
        gain = sizes[placed] / rest
        shrink = np.maximum(1 - gain * leverage[own], _LEAST_SHRINK)
        found[own] = density(
            gain**2 * leverage[own] / shrink, volume[placed] + np.log(shrink), rest
        )
        return found
