"""The outcome of pruning."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc.annotators.rates import rates_table, share_wrong
from activecc.annotators.votes import Votes
from activecc.models.protocol import Model
from activecc.pruning.display import as_html
from activecc.pruning.reasons import Explainer, Reason
from activecc.pruning.verdicts import count_votes, verdicts

_SHOWN = 10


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
    annotators : DataFrame
        By name, the least reliable first: `answers`, and the rates `false_same` and
        `false_different`.
    error_rate : float
        The share of wrong constraints: the mean of those rates, unnamed annotators included.

    Examples
    --------
    >>> from activecc import ConstraintSet, prune
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> said = ConstraintSet(ml=[(0, 1), (1, 2), (3, 4)], cl=[(0, 2), (2, 3)])
    >>> result = prune(X, said, random_state=0)
    >>> result.is_dropped.tolist()
    [False, False, False, True, False]
    >>> print(result.reasons[0])
    cannot-link 0 ≠ 2 contradicts the chain 0 = 1 = 2
    """

    def __init__(
        self,
        votes: Votes,
        suspicion: Array,
        kept: Array,
        rates: Array,
        model: Model | None,
        kinds: dict[int, str] | None = None,
    ) -> None:
        constraints = votes.constraints
        self.suspicion, self.is_dropped, self.rates = suspicion, ~kept, rates
        self.annotators, self.error_rate = rates_table(votes, rates), share_wrong(votes, rates)
        self.kept, self.dropped = constraints[kept], constraints[~kept]
        self._votes, self._constraints, self._kinds = votes, constraints, kinds or {}
        self._explainer = Explainer(constraints, self.kept, model)

    @cached_property
    def reasons(self) -> list[Reason]:
        """One for each dropped constraint, in the order of `dropped`."""
        return self._explain(np.flatnonzero(self.is_dropped).tolist())

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """One line for each distinct pair, free of conflicts.

        The columns are `i`, `j`, `same`, `said_same`, `said_different` and `probability_same`.
        """
        return verdicts(self._votes, self.suspicion, ~self.is_dropped)

    @cached_property
    def _tallies(self) -> Array:
        return count_votes(self._votes)

    def explain(self, position: int) -> Reason:
        """What speaks against the constraint at this position of the set, dropped or not."""
        return self._explain([range(len(self._constraints))[position]])[0]

    def _explain(self, positions: list[int]) -> list[Reason]:
        kinds = [self._kinds.get(position, "incoherent") for position in positions]
        reasons = self._explainer.explain(self._constraints[positions], kinds)
        tallies = map(tuple, self._tallies[positions].tolist())
        return [replace(r, votes=votes) for r, votes in zip(reasons, tallies, strict=True)]

    def _repr_html_(self) -> str:
        dropped = np.flatnonzero(self.is_dropped)
        worst = dropped[np.argsort(-self.suspicion[dropped], kind="stable")[:_SHOWN]]
        reasons = self._explain(worst.tolist())
        return as_html(
            len(self.kept), len(dropped), reasons, self.suspicion[worst], self.annotators
        )

    def __repr__(self) -> str:
        return f"<PruneResult: {len(self.kept)} kept, {len(self.dropped)} dropped>"
