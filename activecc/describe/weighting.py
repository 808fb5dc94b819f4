"""The weights that the answers have given the columns, as descriptions and maps use them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from activecc._arrays import Array, Matrix

# The share of the variance left to all columns that don't count. Without it, rows that agree in
# one category would be a single point, with no typical one among them.
_FAINT = 0.01
_MEASURED_ROWS = 500
NEGLIGIBLE = 0.02  # a share of the relevance, beside the largest
_SLIGHT = 0.3  # a share of the weight
_ALIKE = 2 / 3  # of the parts that count in either of two weightings, those that count in both


@dataclass(frozen=True)
class Part:
    """A column's values, or else the mark of its blanks. `start` is its first feature."""

    column: Any
    start: int
    is_blank: bool = False


@dataclass(frozen=True, eq=False)
class Weighting:
    """`scales` multiply the features, and are None, with no `parts`, while those count as given."""

    parts: Sequence[Part] = ()
    scales: Array | None = None

    def counts(self, feature: int) -> bool:
        return self.scales is None or bool(self.scales[feature])

    @cached_property
    def counted(self) -> list[Part]:
        return [part for part in self.parts if self.counts(part.start)]

    @cached_property
    def chosen(self) -> list[Any]:
        """The names of the columns that count, once the answers have singled some out."""
        return list(dict.fromkeys(part.column for part in self.counted))

    def resembles(self, other: Weighting) -> bool:
        """Whether much the same columns count."""
        own, theirs = set(self.counted), set(other.counted)
        return own == theirs or len(own & theirs) > _ALIKE * len(own | theirs)

    def without_idle(self, X: Array, shares: Array) -> Weighting:
        """Without the parts that the model has yet to rule out, but that set no group apart.

        `shares` are the parts' relevance. A part with much weight stays whatever its share, since
        groups can depend on a column without differing in its mean, as rings do.
        """
        assert self.scales is not None
        starts = [part.start for part in self.parts]
        weights = np.add.reduceat((_spread(X) * self.scales) ** 2, starts)
        is_idle = (shares < NEGLIGIBLE * shares.max()) & (weights < _SLIGHT * weights.sum())
        widths = np.diff([*starts, len(self.scales)])
        return Weighting(self.parts, self.scales * ~is_idle.repeat(widths))

    def applied(self, X: Matrix) -> Matrix:
        """`X`, to take rows from, in which likeness follows the weights."""
        if self.scales is None:
            return X
        spread = _spread(X) * (self.scales == 0)
        faint = np.sqrt(_FAINT / max(1, int(np.count_nonzero(spread))))
        return _Scaled(X, self.scales + faint / np.where(spread > 1e-9, spread, np.inf))


def _spread(X: Array) -> Array:
    return np.asarray(X[:: 1 + X.shape[0] // _MEASURED_ROWS], float).std(axis=0)


@dataclass(frozen=True)
class _Scaled:
    """Scales rows as they are taken, since a copy of large data would take too long."""

    X: Array
    scales: Array

    @property
    def shape(self) -> tuple[int, ...]:
        return self.X.shape

    def __getitem__(self, rows: Any) -> Array:
        return self.X[rows] * self.scales


UNWEIGHTED = Weighting()
