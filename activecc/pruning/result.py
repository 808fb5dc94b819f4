"""The outcome of pruning."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from activecc._arrays import Array, Matrix
from activecc.constraints import ConstraintSet
from activecc.measures.dissimilarity import Metric
from activecc.pruning.reasons import Explainer, Reason


class PruneResult:
    """A constraint set, split into what is kept and what is set aside.

    Attributes
    ----------
    kept, dropped : ConstraintSet
        Both in the set's order. `kept` is free of conflicts.
    suspicion : array
        For each constraint of the set, the estimated chance that it is wrong.
    is_dropped : boolean array
        For each constraint of the set.
    """

    def __init__(
        self,
        X: Matrix,
        metric: Metric,
        constraints: ConstraintSet,
        suspicion: Array,
        kept: Array,
        kinds: dict[int, str] | None = None,
    ) -> None:
        self.suspicion, self.is_dropped = suspicion, ~kept
        self.kept, self.dropped = constraints[kept], constraints[~kept]
        self._constraints, self._kinds = constraints, kinds or {}
        self._explainer = Explainer(X, metric, self.kept)

    @cached_property
    def reasons(self) -> list[Reason]:
        """One for each dropped constraint, in the order of `dropped`."""
        return self._explain(np.flatnonzero(self.is_dropped).tolist())

    def explain(self, position: int) -> Reason:
        """What speaks against the constraint at this position of the set, dropped or not."""
        return self._explain([range(len(self._constraints))[position]])[0]

    def _explain(self, positions: list[int]) -> list[Reason]:
        kinds = [self._kinds.get(position, "incoherent") for position in positions]
        return self._explainer.explain(self._constraints[positions], kinds)

    def __repr__(self) -> str:
        return f"<PruneResult: {len(self.kept)} kept, {len(self.dropped)} dropped>"
