"""The labels of one run, with sums that follow the rows that move."""

from __future__ import annotations

import numpy as np
from sklearn.utils.extmath import row_norms

from activecc._arrays import Array
from activecc.cluster.kmeans.geometry import Euclidean, Geometry
from activecc.cluster.kmeans.rows import Moments, Rows, squared

_SCAN_SHARE = 0.6  # above this share of unsettled rows, reading all is faster than picking them
_CALM_SHARE = 0.04  # while more rows than this move, bounds would settle too few to pay


class Partition:
    """Labels, and each cluster's count and sum. All rows start in cluster 0.

    `bound` are the rows that a constraint rule places; the others go to the nearest centre.
    """

    def __init__(
        self, rows: Rows, moments: Moments, k: int, bound: Array, track_squares: bool
    ) -> None:
        self.rows, self.moments, self.k = rows, moments, k
        self.labels = np.zeros(rows.n, np.intp)
        self.free = np.ones(rows.n, bool)
        self.free[bound] = False
        self.counts, self.sums = np.zeros(k, np.int64), np.zeros((k, rows.d))
        self.counts[0], self.sums[0] = rows.n, moments.sums
        self.squares = np.zeros((k if track_squares else 0, rows.d))
        self.squares[:1] = moments.squares
        # How much farther the second centre is than the nearest, at least (Hamerly 2010).
        self._slack = np.where(self.free, -np.inf, np.inf)
        self._seen: Array | None = None  # the centres for which the slack holds
        self._n_moved = rows.n

    def assign_free_rows(self, centres: Array, geometry: Geometry) -> int:
        """Move each free row to its nearest centre, and return how many moved."""
        rows, score = self.rows, geometry.scorer(centres, self.rows.X.dtype)
        bounded = isinstance(geometry, Euclidean) and self._n_moved < _CALM_SHARE * rows.n
        if not bounded:
            self._seen = None
        unsettled = self._unsettled(centres) if bounded else None

        def visit(part: slice) -> tuple[Array, Array]:
            which = part if unsettled is None else unsettled[part]
            scores, labels, free = score(rows.take(which)), self.labels[which], self.free[which]
            size, least = len(labels), scores.min(axis=0)
            cells = labels * size + np.arange(size)
            moved = np.flatnonzero((scores.take(cells) > least) & free)
            targets = scores.T[moved].argmin(axis=1)
            if bounded:
                cells[moved] = targets * size + moved
                scores.ravel()[cells] = np.inf
                distances = np.array([least, scores.min(axis=0)]) + self.moments.norms[which]
                first, second = np.sqrt(np.abs(distances, out=distances), out=distances)
                self._slack[which] = np.where(free, second - first, np.inf)
            return part.start + moved, targets

        found = list(rows.map(visit, rows.parts(None if unsettled is None else len(unsettled))))
        if not found:
            return 0
        moved, targets = map(np.concatenate, zip(*found, strict=True))
        self._n_moved = len(moved)
        return self.move(moved if unsettled is None else unsettled[moved], targets)

    def _unsettled(self, centres: Array) -> Array | None:
        """The rows whose nearest centre may have changed, or None for most of them."""
        seen, self._seen = self._seen, centres.copy()
        if seen is None or self.k == 1:
            return None
        shifts = row_norms(centres - seen)
        second, largest = np.sort(shifts)[-2:]
        self._slack -= (shifts + np.where(shifts == largest, second, largest)).take(self.labels)
        unsettled = np.flatnonzero(self._slack <= 0)
        return unsettled if len(unsettled) < _SCAN_SHARE * self.rows.n else None

    def move(self, which: Array, targets: Array) -> int:
        """Give the rows `which` these labels, and return how many that changes."""
        changed = self.labels[which] != targets
        which, targets = which[changed], targets[changed]
        sources = self.labels[which]

        def flow(part: slice) -> tuple[Array, Array | float]:
            block = self.rows.take_precise(which[part])
            signs, places = np.zeros((self.k, block.shape[0])), np.arange(block.shape[0])
            signs[targets[part], places], signs[sources[part], places] = 1, -1
            return signs @ block, signs @ squared(block) if len(self.squares) else 0.0

        for sums, squares in self.rows.map(flow, self.rows.parts(len(which))):
            self.sums += sums
            self.squares += squares
        self.counts += np.bincount(targets, minlength=self.k)
        self.counts -= np.bincount(sources, minlength=self.k)
        self.labels[which] = targets
        return len(which)

    def fill_empty(self, centres: Array, units: Array) -> None:
        """Give each empty cluster the outermost unit of a cluster that has several.

        `units` numbers the rows that must stay together. No such move raises the objective.
        """
        distances = self.moments.norms + row_norms(centres, squared=True)[self.labels]
        for part in self.rows.parts():
            block, own = self.rows.take(part), self.labels[part]
            distances[part] -= 2 * (block @ centres.T)[np.arange(len(own)), own]
        outermost = np.argsort(-distances, kind="stable")
        leaders = outermost[np.sort(np.unique(units[outermost], return_index=True)[1])]
        for cluster in np.flatnonzero(self.counts == 0):
            homes = self.labels[leaders]
            for leader in leaders[np.bincount(homes)[homes] > 1][:1]:
                members = np.flatnonzero(units == units[leader])
                self.move(members, np.full(len(members), cluster))
                self._slack[members[self.free[members]]] = -np.inf

    def means(self, fallback: Array) -> Array:
        counts = self.counts[:, None]
        return np.where(counts > 0, self.sums / np.maximum(counts, 1), fallback)

    def squared_errors(self, centres: Array) -> Array:
        """Σ (x − centre)² by column: for each cluster if squares are tracked, else for all."""
        explained = centres * (2 * self.sums - self.counts[:, None] * centres)
        if len(self.squares):
            return np.maximum(self.squares - explained, 0)
        return np.maximum(self.moments.squares - explained.sum(axis=0, keepdims=True), 0)
