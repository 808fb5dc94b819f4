"""From the answers to the signals' weights, and from those to clusters."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from activecc._arrays import Array
from activecc._pairs import pair_keys
from activecc.annotators.rates import stated_rates
from activecc.annotators.votes import Votes
from activecc.annotators.weighing import USUAL_SLOPE, team_rates
from activecc.constraints import ConstraintSet
from activecc.constraints.consistent import sift, without_conflicts
from activecc.models.linkage.agglomeration import Rules
from activecc.models.linkage.coherence import support
from activecc.models.linkage.graph import CandidatePairs, Graph
from activecc.models.linkage.identities import Identities
from activecc.models.linkage.links import Links
from activecc.models.linkage.regression import Weights

# Error rates. The first look at the answers is wary, or the weights would bend to their mistakes
# and hide them. And even a right answer on an odd pair should teach little about other pairs.
_WARY, _ODD = 0.12, 0.08
_NEVER_SURE = 0.005  # that two records are one thing, or are not, by their looks alone


class Fit:
    """All that follows from some votes, worked out when it is first needed."""

    def __init__(self, candidates: CandidatePairs, votes: Votes, error_rate: float | None) -> None:
        self.candidates, self.votes, self._error_rate = candidates, votes, error_rate

    def of(self, votes: Votes) -> Fit:
        return self if votes is self.votes else Fit(self.candidates, votes, self._error_rate)

    @cached_property
    def _signals(self) -> Array:
        return self.candidates.signals(self.votes.pairs).astype(float)

    @cached_property
    def _warily(self) -> Array:
        return _at_most(self.votes.log_odds(stated_rates(_WARY, len(self.votes.names))), _WARY)

    @cached_property
    def _prior(self) -> Weights:
        return self.candidates.prior.widened(self._signals, self._warily)

    @cached_property
    def _rates(self) -> Array:
        votes, voted = self.votes, self._warily
        if self._error_rate is not None or not len(votes):
            return stated_rates(self._error_rate or 0, len(votes.names))
        weights = self._prior.given(self._signals, voted)
        odds = self._left_out(weights, voted, voted)
        return team_rates(votes, odds / USUAL_SLOPE)

    @cached_property
    def voted(self) -> Array:
        """What the votes on each pair add to its log odds."""
        return self.votes.log_odds(self._rates)

    @cached_property
    def _taught(self) -> Array:
        return _at_most(self.voted, _ODD)

    @cached_property
    def weights(self) -> Weights:
        return self._prior.given(self._signals, self._taught)

    @cached_property
    def _by_pair(self) -> Array:
        return self._left_out(self.weights, self._taught, self.voted)

    def left_out_odds(self, links: Links) -> Array:
        """By each pair itself and by its link alike. Either alone distrusts right answers."""
        weights, signals = self.weights, self._signals
        taught = weights.odds(signals) - weights.left_out_odds(signals, self._taught)
        at = pd.Index(pair_keys(links.rows[links.pairs])).get_indexer(pair_keys(self.votes.pairs))
        by_link = links.odds[links.link_of[at]] - self.voted - taught
        return (self._by_pair + _unsure(expit(by_link))) / 2

    def p_same(self, pairs: Array) -> Array:
        return expit(self.weights.odds(self.candidates.signals(pairs))) * self._may_match(pairs)

    def _may_match(self, pairs: Array) -> Array:
        sources = self.candidates.table.sources
        return np.ones(len(pairs), bool) if sources is None else np.not_equal(*sources[pairs].T)

    def _left_out(self, weights: Weights, taught: Array, voted: Array) -> Array:
        pairs = self.votes.pairs
        if not len(pairs):
            return np.empty(0)
        chance = expit(weights.left_out_odds(self._signals, taught)) * self._may_match(pairs)
        return _unsure(chance) + support(self.candidates.working, weights, pairs, voted)

    @cached_property
    def consistent(self) -> ConstraintSet:
        """The answers, less the weakest of each conflict. A doubtful one leads to a check."""
        votes = self.votes
        if not votes.closure.conflicting:
            return votes.constraints
        doubt = np.where(votes.same, -1, 1) * (self._by_pair + self.voted)[votes.pair_of]
        return votes.constraints[without_conflicts(votes.constraints, doubt, np.isfinite(doubt))]

    def links(self, graph: Graph, kept: ConstraintSet, people: Identities) -> Links:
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
        return Links(rows, pairs, odds, voted, self._rules(rows, kept, people))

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


def _at_most(voted: Array, error_rate: float) -> Array:
    """As telling as one answer with that rate, also where the votes are many or binding."""
    return voted.clip(logit(error_rate), -logit(error_rate))


def _unsure(chance: Array) -> Array:
    return logit(_NEVER_SURE + (1 - 2 * _NEVER_SURE) * chance)
