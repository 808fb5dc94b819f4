"""From the experts' vote to each site's calibrated chance of being in each group."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from activecc._arrays import Array
from activecc.models.committee.context import FitContext
from activecc.models.committee.linear_algebra import means, normalised
from activecc.models.committee.pooling import opinions, pooled
from activecc.models.committee.state import ModelState

_SHARE_RANGE = 0.01, 0.99  # a vote counts as no surer than this
_MOST_ODDS = 7  # nor does the calibrated chance, in log odds
_EVEN_SHARE = 0.2  # of a miss, spread evenly over the other groups beside their own votes
_EXEMPLARS_PER_GROUP = 10  # at which the chance of a missing group has halved
_RARER_AT_K = 10  # how much rarer a missing group is once a given number is reached
_NEVER = 1e-12
_DENSER, _FEWEST_TEACHERS = 2, 10  # how many of a group's hand-placed rows the experts learn from


class CommitteeVote:
    """Where the committee puts each site, without that site's own answers.

    Attributes
    ----------
    trained : the exemplars' distinct sites
    along_graph : each site's shares for the groups by the graph process alone
    variance : how little the exemplars say of each site, along the graph
    opinions : those that the state's pool weighs, if it has one
    voted : each site's group
    signals : those of the regression that gives the chance that this group is right
    prior : each site's chance for each group and, in the last column, for none
    """

    def __init__(self, context: FitContext, state: ModelState) -> None:
        beliefs = state.beliefs.toarray()
        teaches = _teachers(state, beliefs)
        place, self.trained = pd.factorize(context.geometry.sites(state.exemplars[teaches]))
        targets = means(beliefs[teaches], place, len(self.trained))
        self.committee = context.committee(state.taught, is_pooled := len(state.pool) > 0)
        placed = state.placed.astype(np.intp)
        votes, self.along_graph, self.variance = self.committee.vote(self.trained, targets, placed)
        shares = votes[0]
        if is_pooled:
            self.opinions = opinions(votes, context.geometry.local, self.trained, targets)
            shares = pooled(self.opinions, state.pool)
        self.voted = shares.argmax(axis=1)
        sureness = logit(shares.max(axis=1).clip(*_SHARE_RANGE))
        self.signals = np.column_stack([np.ones(len(shares)), sureness, self.variance - 0.5])
        odds = state.membership.log_odds(self.signals).clip(-_MOST_ODDS, _MOST_ODDS)
        new_group = self._chance_of_new_group(context, state)
        if is_pooled:  # and so calibrated already
            none = new_group * (1 - shares.max(axis=1, keepdims=True).clip(*_SHARE_RANGE))
            self.prior = np.column_stack([shares * (1 - none), none]).clip(_NEVER)
        else:
            self.prior = self._prior(shares, expit(odds).astype(np.float32), new_group)

    def _chance_of_new_group(self, context: FitContext, state: ModelState) -> float:
        """The more exemplars each group has, the less likely it is that one is still missing."""
        count, k = len(state.anchors), state.n_clusters(context.n_clusters)
        seen = count + len(self.trained) / _EXEMPLARS_PER_GROUP
        chance = context.constants.new_group * count / seen
        return chance / _RARER_AT_K if count >= (k or np.inf) else chance

    def _prior(self, shares: Array, is_right: Array, new_group: float) -> Array:
        """The voted group gets the chance of being right, and the others a flattened vote."""
        own = np.arange(len(shares)), self.voted
        others = np.sqrt(shares)
        others[own] = _NEVER
        others = normalised(others) + np.float32(_EVEN_SHARE / shares.shape[1])
        others[own] = _NEVER
        known = (1 - new_group) * normalised(others)
        prior = np.column_stack([known, np.full_like(is_right, new_group)])
        prior *= 1 - is_right[:, None]
        prior[own] = is_right
        return np.maximum(prior, _NEVER, out=prior)


def _teachers(state: ModelState, beliefs: Array) -> Array | slice:
    """The exemplars to learn from. A group with far more than others would draw all doubtful rows.

    So of the rows that were placed by hand, only about as large a share counts as groups usually
    have of exemplars.
    """
    if len(state.by_hand) <= _FEWEST_TEACHERS:
        return slice(None)
    groups, count = beliefs.argmax(axis=1), len(state.anchors)
    sizes = np.bincount(state.placed, minlength=count).clip(1)
    usual = np.median((np.bincount(groups, minlength=count) / sizes)[state.placed])
    is_spare = np.isin(state.exemplars, state.by_hand)
    is_spare[state.anchors] = False
    spare = np.random.default_rng(0).permutation(np.flatnonzero(is_spare))
    rank = pd.Series(groups[spare]).groupby(groups[spare]).cumcount().to_numpy()
    is_spare[spare] = rank >= np.maximum(_DENSER * usual * sizes, _FEWEST_TEACHERS)[groups[spare]]
    return ~is_spare
