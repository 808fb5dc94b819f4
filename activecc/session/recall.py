"""Knowing a session's own rows among the rows that it is asked to place."""

from __future__ import annotations

import numpy as np
from scipy.spatial import KDTree

from activecc._arrays import Array, Matrix, blocks
from activecc.features.encoders import Encoded
from activecc.models.predictor import Predictor
from activecc.predict.memory import random_axes
from activecc.predict.space import detail

_ROUNDING = 1e-4  # of a mark, which is a row's coordinates along a few random axes


class Recall:
    """Of the features `X`."""

    def __init__(self, predictor: Predictor, X: Matrix) -> None:
        self._predictor = predictor
        coordinates = self._points(X[:: 1 + X.shape[0] // 1_000])
        self._centre = coordinates.mean(axis=0)
        self._axes = random_axes(len(self._centre)) / (np.std(coordinates - self._centre) or 1)
        self._marks = self._marks_of(X)
        self._tree = KDTree(self._marks, balanced_tree=False)

    def _points(self, X: Matrix) -> Array:
        """Not the model's coordinates, in which rows that differ in unused columns are equal."""
        return detail(Encoded(X), self._predictor).astype(float)

    def _marks_of(self, X: Matrix) -> Array:
        parts = (self._points(X[block]) for block in blocks(*X.shape))
        return np.concatenate([(part - self._centre) @ self._axes for part in parts])

    def __call__(self, X: Matrix) -> tuple[Array, Array]:
        """The rows of `X` that are the session's, and their positions there."""
        marks = self._marks_of(X)
        # Only their order can tell equal rows apart that a person has put in different groups.
        if marks.shape == self._marks.shape and np.allclose(marks, self._marks, atol=_ROUNDING):
            return np.arange(len(marks)), np.arange(len(marks))
        apart, nearest = self._tree.query(marks, distance_upper_bound=_ROUNDING)
        return np.flatnonzero(np.isfinite(apart)), nearest[np.isfinite(apart)]
