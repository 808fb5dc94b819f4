"""What a strategy may know of a session."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from activecc._arrays import Array, Matrix, Pair
from activecc.constraints import ConstraintSet
from activecc.errors import InputError


@dataclass(frozen=True)
class View:
    """The state from which the next question is chosen."""

    X: Matrix | None  # None if the model has no features
    n_clusters: int | None
    constraints: ConstraintSet  # pruned, so free of conflicts, in the order of the answers
    rows: Array  # the rows that may be asked about
    labels: Callable[[], Array]  # the current partition of all rows; costly on large data
    is_open: Callable[[int, int], bool]  # not yet asked, and not settled by the closure
    rng: np.random.Generator  # follows from the session's seed and the number of answers

    @property
    def features(self) -> Matrix:
        if self.X is None:
            raise InputError("This strategy needs features, and this model has none.")
        return self.X


@runtime_checkable
class Proposer(Protocol):
    """A strategy that picks its own pairs, from the view alone, so that undo and resume work."""

    def propose(self, view: View) -> Iterator[Pair]:
        """Yield pairs lazily, best first. The session skips those that are not open."""
        ...
