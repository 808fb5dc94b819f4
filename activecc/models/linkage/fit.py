"""From the answers to the signals' weights, and from those to clusters."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from activecc._arrays import Array
from activecc.annotators.rates import TYPICAL_ERROR, estimate_rates, stated_rates
from activecc.annotators.votes import Votes
from activecc.constraints import ConstraintSet
from activecc.constraints.consistent import sift, without_conflicts
from activecc.models.linkage.agglomeration import Rules
from activecc.models.linkage.graph import Candidates, Graph
from activecc.models.linkage.identities import Identities
from activecc.models.linkage.links import Links
from activecc.models.linkage.regression import Weights


class Fit:
    """All that follows from some votes, worked out when it is first needed."""

    def __init__(self, candidates: Candidates, votes: Votes, error_rate: float | None) -> None:
        self.candidates, self.votes, self._error_rate = candidates, votes, error_rate

    @cached_property
    def _signals(self) -> Array:
        return self.candidates.signals(self.votes.pairs).astype(float)

    @cached_property
    def _taught(self) -> Array:
        return self.votes.log_odds(stated_rates(TYPICAL_ERROR / 2, len(self.votes.names)))

    @cached_property
    def weights(self) -> Weights:
        return self.candidates.prior.given(self._signals, self._taught)

    @cached_property
    def left_out_odds(self) -> Array:
        return self.weights.left_out_odds(self._signals, self._taught)

    @cached_property
    def voted(self) -> Array:
        """What the votes on each pair add to its log odds."""
        return self.votes.log_odds(estimate_rates(self.votes, self.left_out_odds, self._error_rate))

    @cached_property
    def believed(self) -> ConstraintSet:
        """The answers that are likelier right than wrong, less the weakest of each conflict."""
        votes = self.votes
        support = np.where(votes.same, 1, -1) * (self.left_out_odds + self.voted)[votes.pair_of]
        return votes.constraints[without_conflicts(votes.constraints, -support, support > 0)]

    def links(self, graph: Graph, kept: ConstraintSet, people: Identities) -> tuple[Array, Links]:
        """The graph's pairs and the answered ones, and links that satisfy the `kept` answers."""
        answered = self.votes.pairs
        rows = graph.rows
        if len(rows) < len(self.candidates.table):
            rows = np.unique(np.r_[rows, answered.ravel(), people.rows])
        at = graph.find(answered)
        is_added = at < 0
        at[is_added] = len(graph.pairs) + np.arange(is_added.sum())
        place = np.searchsorted(rows, graph.rows)
        pairs = np.vstack([place[graph.pairs], np.searchsorted(rows, answered[is_added])])
        odds = np.r_[self.weights.odds(graph.signals), self.weights.odds(self._signals[is_added])]
        voted = np.zeros(len(pairs))
        voted[at] = self.voted
        return rows[pairs], Links(pairs, odds, voted, self._rules(rows, kept, people))

    def _rules(self, rows: Array, kept: ConstraintSet, people: Identities) -> Rules:
        """A person's group holds on to its rows, unless an answer says otherwise."""
        pairs, same = kept.pairs, kept.must_link
        if len(people.rows):
            pairs, same = (
                np.vstack([pairs, people.ties]),
                np.r_[same, [True] * len(people.ties)] > 0,
            )
            holds = sift(pairs, same, np.arange(len(pairs)), people.keepers.tolist())[0]
            pairs, same = pairs[holds], same[holds]
        marks = self.candidates.marks(rows)
        marks[np.searchsorted(rows, people.keepers)] |= 1
        return Rules(np.searchsorted(rows, pairs[same]), np.searchsorted(rows, pairs[~same]), marks)
