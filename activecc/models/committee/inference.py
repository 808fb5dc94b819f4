"""The answers weighed against one vote of the experts."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc._limits import MAX_MESSAGES, check_limit
from activecc.annotators.rates import TYPICAL_ERROR, is_heeded, stated_rates
from activecc.annotators.votes import Votes
from activecc.constraints.closure import Closure
from activecc.models.committee.context import FitContext
from activecc.models.committee.likeness import PRIOR_PAIRS, estimate_likeness
from activecc.models.committee.linear_algebra import best_of_each
from activecc.models.committee.membership import CommitteeVote
from activecc.models.committee.propagation import propagate
from activecc.models.committee.state import NOBODY, ModelState

BINDING = 1e6  # the log odds that nothing outweighs
_HELD_APART = -2  # the most evidence for merging two groups whose anchors the closure sets apart
_INCUMBENT = 0.1  # among equals, an anchor stays one


class Inference:
    """Belief propagation on `votes`, for the groups of `state`, with the `vote` as the prior.

    Attributes
    ----------
    exemplars, sites : those of the state, then the rows that only the votes mention
    ends : each answered pair's two exemplars
    anchors, is_owned : each group's exemplar, and whether that is the keeper of a person's cluster
    fixed : the group of each exemplar that has no choice, and else −1
    groups : each exemplar's likeliest group; the number of groups stands for none
    bound, weighed : a mask of the pairs that binding answers settle, and the others' positions
    heeded : the votes, but for those of annotators who guess
    held_apart : groups by groups, whether the closure of those sets their anchors apart
    merge_evidence : groups by groups, the log of how much likelier the answers are if they are one
    """

    def __init__(
        self, context: FitContext, state: ModelState, vote: CommitteeVote, votes: Votes, sweeps: int
    ) -> None:
        n_messages = len(votes.pairs) * len(state.anchors)
        check_limit(
            n_messages, MAX_MESSAGES, "constraints times clusters", "Leave out implied ones."
        )
        self.vote, self.votes, self._geometry = vote, votes, context.geometry
        known = len(state.exemplars)
        places, self.exemplars = pd.factorize(np.r_[state.exemplars, votes.pairs.ravel()])
        self.ends = places[known:].reshape(-1, 2)
        self.sites = context.geometry.sites(self.exemplars)
        self.bound = votes.is_bound
        self.weighed = np.flatnonzero(~self.bound)
        distrust = earlier_distrust(context, state, votes)
        log_odds, self.heeded = votes.log_odds(distrust), votes.by(is_heeded(distrust))

        # Propagation goes on from the last step's beliefs.
        start = vote.prior[self.sites]
        log_prior = np.log(start)
        start[:known, :-1] = state.beliefs.toarray()
        start[:known, -1] = (1 - start[:known, :-1].sum(axis=1)).clip(0)

        # Anchors have no choice, and nor have the rows that binding answers tie to them.
        self.anchors, self.fixed = state.anchors, np.full(len(start), -1)
        self.is_owned = state.owners != NOBODY
        if self.bound.any():
            binding = Closure(self.ends[self.bound], log_odds[self.bound] > 0)
            is_settled = [binding.relation(i, j) is not None for i, j in self.ends.tolist()]
            log_odds[is_settled & ~self.bound] = 0
            self._bind(binding, start[:, :-1].argmax(axis=1))
        self.fixed[self.anchors] = np.arange(len(self.anchors))
        rows = np.flatnonzero(self.fixed >= 0)
        start[rows] = self.fixed[rows, None] == np.arange(start.shape[1])
        log_prior[rows] = -BINDING * (1 - start[rows])

        self.posterior = propagate(log_prior, start, self.ends, log_odds, sweeps)
        # A whole set with many answers for any two groups shows which of them people confuse.
        is_dense = len(state.pool) and len(self.ends) > PRIOR_PAIRS * len(self.anchors) ** 2
        if context.constants.likeness and is_dense and votes.closure.conflicting:
            likeness, start = estimate_likeness(self.posterior), self.posterior.beliefs
            self.posterior = propagate(log_prior, start, self.ends, log_odds, sweeps, likeness)
        self.groups = self.posterior.beliefs.argmax(axis=1)
        self.held_apart = self.heeded.closure.apart_among(self.exemplars[self.anchors])
        self.merge_evidence = self._merge_evidence()

    def _bind(self, binding: Closure, groups: Array) -> None:
        """Fix the components that binding answers tie to an anchor or drive from a group."""
        count, components = len(self.anchors), binding.groups_of(np.arange(len(groups)))
        groups[self.anchors] = np.arange(count)
        # A group stays with the row that the others were moved away from, or moved to.
        merit = np.zeros(len(groups))
        for component, members in binding.members.items():
            if binding.apart[component]:
                merit[max(members, key=binding.links.degree)] = 1 + 1 / len(members)
        merit[self.anchors] += np.where(self.is_owned, np.inf, _INCUMBENT)
        self.anchors = best_of_each(groups, merit, count)
        homes = np.full(components.max() + 1, -1)
        owned_last = np.argsort(self.is_owned, kind="stable")
        homes[components[self.anchors[owned_last]]] = owned_last
        for component, members in binding.members.items():
            taken = homes[list(binding.apart[component])]
            is_driven_out = len(taken) and (len(members) > 1 or groups[members[0]] in taken)
            if homes[component] < 0 and is_driven_out:
                homes[component] = count
        self.fixed = homes[components]

    def _merge_evidence(self) -> Array:
        evidence = self.posterior.merge_evidence(self.weighed)
        # A must-link speaks for any merge that it spans, and the implied cannot-links are unheard.
        evidence[self.held_apart] = evidence[self.held_apart].clip(max=_HELD_APART)
        groups, said = self.groups[self.ends], self.posterior.log_odds
        for sign in (1, -1):
            g, h = groups[self.bound & (groups < len(evidence)).all(axis=1) & (sign * said > 0)].T
            evidence[g, h] = evidence[h, g] = sign * BINDING
        return evidence

    def on_all_sites(self) -> tuple[Array, Array]:
        """Each site's beliefs and group: an exemplar's by its answers, the others' by the vote."""
        beliefs, placed = self.vote.prior.copy(), self.vote.voted.copy()
        own = np.flatnonzero(self._geometry.rows[self.sites] == self.exemplars)
        own = np.r_[self.anchors, own]
        beliefs[self.sites[own]] = self.posterior.beliefs[own]
        placed[self.sites[own]] = self.posterior.beliefs[own, :-1].argmax(axis=1)
        return beliefs, placed

    @cached_property
    def index(self) -> pd.Index:
        return pd.Index(self.exemplars)

    @property
    def anchor_sites(self) -> Array:
        return self.sites[self.anchors]

    @property
    def bound_groups(self) -> Array:
        """The groups that hold a row which a binding answer sets apart from others."""
        groups = self.groups[self.ends[self.bound & (self.posterior.log_odds < 0)]]
        return groups[groups < len(self.anchors)]


def earlier_distrust(context: FitContext, state: ModelState, votes: Votes) -> Array:
    if context.error_rate is not None:
        return stated_rates(context.error_rate, len(votes.names))
    known = dict(zip(state.annotators, state.distrust, strict=True))
    newcomer = [TYPICAL_ERROR / 2] * 2
    return np.array([known.get(name, newcomer) for name in votes.names]).reshape(-1, 2)
