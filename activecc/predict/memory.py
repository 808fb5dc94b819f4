"""Labelled rows that a model recognises, and places exactly as the session did."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from activecc._arrays import Array

_MARK_DIMENSIONS = 4
# Unlike a hash, a mark survives the rounding of another machine, batch size or file format.
_ROUNDING = 1e-4


def random_axes(width: int) -> Array:
    return np.random.default_rng(0).standard_normal((width, _MARK_DIMENSIONS))


@dataclass(frozen=True)
class Memory:
    """A row's mark is its point in the model's space, projected on a few random `axes`."""

    axes: Array
    marks: Array
    labels: Array
    confidence: Array

    @classmethod
    def fit(
        cls, axes: Array, marks: Array, labels: Array, confidence: Array, needed: Array
    ) -> Memory:
        """The `needed` rows, and any others that would be mistaken for one of them."""
        # Of equal rows in different clusters, the surest speaks for all.
        by_confidence = np.argsort(-confidence, kind="stable")
        _, first, twin = np.unique(marks[by_confidence], True, True, axis=0)
        speaker = np.empty(len(marks), np.intp)
        speaker[by_confidence] = by_confidence[first[twin.ravel()]]
        kept = np.unique(speaker[needed])
        while True:
            memory = cls(axes, marks[kept], labels[kept], confidence[kept].astype(np.float32))
            mistaken = np.setdiff1d(speaker[memory.mistaken(marks, labels)], kept)
            if not len(mistaken):
                return memory
            kept = np.union1d(kept, mistaken)

    def recall(self, points: Array) -> tuple[Array, Array, Array]:
        """Which of the rows are remembered, with their labels and confidence."""
        rows, found = self._find(points @ self.axes)
        return rows, self.labels[found], self.confidence[found]

    def mistaken(self, marks: Array, labels: Array) -> Array:
        """The rows that are taken for a remembered one of another cluster."""
        rows, found = self._find(marks)
        return rows[self.labels[found] != labels[rows]]

    def _find(self, marks: Array) -> tuple[Array, Array]:
        apart, nearest = self._tree.query(marks, distance_upper_bound=_ROUNDING)
        rows = np.flatnonzero(np.isfinite(apart))
        return rows, nearest[rows]

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.marks)
