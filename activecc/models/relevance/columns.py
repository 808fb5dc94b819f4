"""How far rows differ in each column of a table. A column is a run of one or more features.

A weighting gives each column a *share* of the variance, and the shares sum to one.
"""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array
from activecc.models.protocol import Layout

_RANDOM_PAIRS = 600


class Columns:
    """Of the dense features `X`, as the rows `sample` show them.

    Attributes
    ----------
    variance : each column's
    given : the shares of the features as they are
    usual : the `gaps` of random pairs
    """

    def __init__(self, X: Array, layout: Layout, sample: Array, seed: int) -> None:
        self._X, self._layout, rng = X, layout, np.random.default_rng(seed)
        self.shuffled = rng.permutation(sample)
        points = X[sample].astype(float)
        # Less one row, a constant is exactly nil, where its mean would leave rounding errors.
        self.variance = np.add.reduceat((points - points[0]).var(axis=0), layout.starts)
        self._unit = np.where(self.variance > 0, self.variance, np.inf) ** -0.5
        counted = self.variance * ~layout.is_dormant
        self.given = counted / (counted.sum() or 1)
        self.usual = self.gaps(rng.choice(sample, (_RANDOM_PAIRS, 2)))

    def scales(self, shares: Array) -> Array:
        """What each feature is multiplied by, to give the columns these shares."""
        return self._layout.by_feature(np.sqrt(shares) * self._unit, self._X.shape[1])

    def parts(self, rows: Array) -> list[Array]:
        """Each column's features in these rows, centred, with a variance of a half in all."""
        points = self._X[rows].astype(float) - self._X[self.shuffled[0]]
        points *= self.scales(np.full(len(self.variance), 0.5))
        return np.split(points, self._layout.starts[1:], axis=1)

    def gaps(self, pairs: Array) -> Array:
        """Columns by pairs: the squared distance, which for random pairs has a mean of one."""
        ends = zip(self.parts(pairs[:, 0]), self.parts(pairs[:, 1]), strict=True)
        return np.array([np.square(a - b).sum(axis=1) for a, b in ends], np.float32)

    def explained(self, rows: Array, labels: Array) -> Array:
        """The share of each column's variance that lies between the groups, beyond chance."""
        _, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        points = np.hstack(self.parts(rows))
        points -= points.mean(axis=0)
        sums = np.zeros((len(sizes), points.shape[1]))
        np.add.at(sums, groups, points)
        between, total = (
            np.add.reduceat(squares.sum(axis=0), self._layout.starts)
            for squares in (sums**2 / sizes[:, None], points**2)
        )
        return (between / total.clip(1e-30) - (len(sizes) - 1) / (len(rows) - 1)).clip(0)
