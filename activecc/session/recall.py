"""Knowing a session's own rows among the rows that it is asked to place."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array, Matrix, blocks
from activecc.models.predictor import Predictor
from activecc.predict.memory import Memory, random_axes


class Recall:
    """Of the features `X`, with the `labels` and the `confidence` that the session shows."""

    def __init__(self, predictor: Predictor, X: Matrix, labels: Array, confidence: Array) -> None:
        self._predictor, self._labels = predictor, labels
        coordinates = predictor.coordinates(X[:: 1 + X.shape[0] // 1_000])
        self._centre = coordinates.mean(axis=0)
        self._axes = random_axes(len(self._centre)) / (np.std(coordinates - self._centre) or 1)
        self._marks = self._marks_of(X)
        unchanged = np.eye(self._axes.shape[1])
        self._memory = Memory.fit(unchanged, self._marks, labels, confidence, labels >= 0)

    def _marks_of(self, X: Matrix) -> Array:
        parts = (self._predictor.coordinates(X[block]) for block in blocks(*X.shape))
        return np.concatenate([(part - self._centre) @ self._axes for part in parts])

    def __call__(self, X: Matrix) -> tuple[Array, Array]:
        """The rows of `X` that are the session's, and their labels."""
        marks = self._marks_of(X)
        # Only their order can tell equal rows apart that a person has put in different groups.
        if marks.shape == self._marks.shape and np.allclose(marks, self._marks, atol=1e-4):
            return np.arange(len(marks)), self._labels
        return self._memory.recall(marks)[:2]
