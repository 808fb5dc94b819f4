"""Which columns depend on each other. Those that bear on the same groups must."""

from __future__ import annotations

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from activecc._arrays import Array
from activecc.models.relevance.columns import Columns

_MOST_ROWS, _MOST_CELLS = 500, 6_000_000
_BY_CHANCE = 5  # over the number of rows: the dependence that unrelated columns stay below
_CLEAR = 0.1  # a dependence at which leaving one of two columns out is half a loss
_RELATED = 0.1  # and the share of such a loss at which they are connected
_TIED = 0.05  # a column in which this share of all pairs are equal makes groups of its own
_LOOSE = 0.7  # how far any other lone column counts as connected: it may depend too faintly to show


class Views:
    """The nodes of a tree that joins columns by their distance correlation.

    Attributes
    ----------
    shares : for each single column and each node below the root, the weighting that has it alone
    cohesion : the share of the variance in the largest connected set of columns
    """

    def __init__(self, columns: Columns) -> None:
        count, varied = len(columns.variance), np.flatnonzero(columns.variance)
        rows = columns.shuffled[: min(_MOST_ROWS, int(np.sqrt(2 * _MOST_CELLS / len(varied))))]
        parts = columns.parts(rows)
        centred = np.array([_centred_distances(parts[column]) for column in varied])
        dependence = (centred @ centred.T).clip(0, 1)
        self._loss = np.zeros((count, count), np.float32)
        beyond_chance = (dependence - _BY_CHANCE / len(rows)).clip(0)
        self._loss[np.ix_(varied, varied)] = (beyond_chance / _CLEAR) ** 2
        related = connected_components(self._loss > _RELATED)[1]
        is_loose = (np.bincount(related)[related] == 1) & (
            (columns.usual == 0).mean(axis=1) < _TIED
        )
        self._loss[np.ix_(is_loose, is_loose)] = _RELATED / 2
        largest = np.bincount(related, columns.given * ~is_loose).max()
        self.cohesion = float(largest + _LOOSE * columns.given[is_loose].sum())

        members = list(np.eye(count)[varied])
        tree = linkage(squareform(1 - dependence, checks=False), "average")
        for a, b in tree[:-1, :2].astype(int):
            members.append(members[a] + members[b])
        shares = np.array(members) * columns.variance
        self.shares = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)

    def severed(self, shares: Array, now: Array) -> Array:
        """From 0 to 1: how much each weighting's columns depend on those that it leaves out.

        Only the columns that count `now` can be left out.
        """
        lost = ((shares == 0) & (now > 0 if len(now) else True)).astype(np.float32) @ self._loss
        return (shares * lost / (1 + lost)).sum(axis=1)


def _centred_distances(points: Array) -> Array:
    """U-centred and of unit length, so that a product is Székely and Rizzo's (2014) statistic."""
    apart, n = squareform(pdist(points)), len(points)
    means = apart.sum(axis=1) / (n - 2)
    apart += means.sum() / (n - 1) - means - means[:, None]
    found = squareform(apart, checks=False)
    return (found / (np.linalg.norm(found) + 1e-9)).astype(np.float32)
