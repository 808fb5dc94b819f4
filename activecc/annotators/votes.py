"""A constraint set as votes on distinct pairs."""

from __future__ import annotations

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc._pairs import distinct_pairs
from activecc.constraints import ConstraintSet
from activecc.constraints.closure import Closure

CERTAIN = 14.0  # the log odds of an answer that binds


class Votes:
    """The statements of `constraints`, of which those in the mask `binding` are not in doubt.

    Attributes
    ----------
    pairs : the distinct pairs, in the order of first mention
    pair_of, annotator_of : for each statement, its place among `pairs` and among `names`
    names : the annotators in the order of first mention; None stands for all unnamed statements
    weights : the statements' weights against their median, since only ratios matter
    """

    def __init__(self, constraints: ConstraintSet, binding: Array | None = None) -> None:
        self.constraints, self.same = constraints, constraints.must_link
        self.binding = np.zeros(len(self), bool) if binding is None else binding
        self.weights = constraints.weights / (np.median(constraints.weights) if len(self) else 1)
        self.pair_of, self.pairs = distinct_pairs(constraints.pairs)
        self.annotator_of, names = pd.factorize(constraints.annotators, use_na_sentinel=False)
        self.names = [name if isinstance(name, str) else None for name in names]
        self._last_part: dict[bytes, Votes] = {}  # with its closure, which is costly

    def __len__(self) -> int:
        return len(self.same)

    def __getitem__(self, part: slice | Array) -> Votes:
        return Votes(self.constraints[part], self.binding[part])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Votes)
            and self.constraints == other.constraints
            and np.array_equal(self.binding, other.binding)
        )

    @property
    def closure(self) -> Closure:
        return self.constraints.closure_graph

    @property
    def is_bound(self) -> Array:
        """For each pair, whether a binding statement settles it."""
        return np.bincount(self.pair_of, self.binding, len(self.pairs)) > 0

    @property
    def margins(self) -> Array:
        """For each pair, its statements of "same" less those of "different"."""
        return np.bincount(self.pair_of, 2.0 * self.same - 1)

    def by(self, annotators: Array) -> Votes:
        """The statements of those in a mask of `names`, and all that bind."""
        if annotators.all():
            return self
        if (key := annotators.tobytes()) not in self._last_part:
            self._last_part = {key: self[annotators[self.annotator_of] | self.binding]}
        return self._last_part[key]

    def strengths(self, rates: Array) -> Array:
        """What each statement adds to the log odds of "same". A weight counts as repeats.

        `rates` holds each annotator's two error rates: of a false "same" and a false "different".
        """
        false_same, false_different = rates.T
        for_same = np.log((1 - false_different) / false_same)[self.annotator_of]
        against = np.log((1 - false_same) / false_different)[self.annotator_of]
        strength = np.minimum(self.weights * np.where(self.same, for_same, against), CERTAIN)
        return np.where(self.same, 1, -1) * np.where(self.binding, CERTAIN, strength)

    def log_odds(self, rates: Array) -> Array:
        """What all votes on each pair add. Votes against a binding one count for nothing."""
        strengths = self.strengths(rates) * (self.binding | ~self.is_bound[self.pair_of])
        return np.bincount(self.pair_of, strengths).clip(-CERTAIN, CERTAIN)
