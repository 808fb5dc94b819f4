"""From provisional groups to the clusters that a person sees."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy.special import expit

from activecc._arrays import Array
from activecc.constraints.consistent import needs_more_than
from activecc.models.cluster_ids import carry_ids
from activecc.models.committee.fit import Fit
from activecc.models.committee.inference import BINDING
from activecc.models.committee.linear_algebra import membership, normalised

_START_ODDS, _START_ANSWERS = 3, 10  # log odds for the start's clusters, halved by so many answers
_PARTNERS = 3  # without a given number of clusters, the likeliest groups that one may join
_IMPOSSIBLE = -100  # log odds
_REFUSED = -1  # the evidence at which the answers forbid a join
_PROVEN_APART = -3  # and at which they prove that two groups are two clusters
_OWN_LEAD = 1.1  # a site's own cluster is at least so much likelier than any other


def join_groups(fit: Fit, count: int | None) -> Array:
    """For each group the one that it counts as part of.

    With a `count`, the likeliest joins are made until so many clusters are left. Without, a group
    joins one of its few likeliest if that is more likely right than wrong. So does a stray,
    which is a nuisance to a person, if few rows are at risk and many clusters are left.
    """
    sizes, constants = fit.merges.sizes, fit.context.constants
    odds, evidence = fit.merges.odds.copy(), fit.inference.merge_evidence.copy()
    if count:  # the start was cut at that number, and is the best guess until answers overrule it
        odds += (
            fit.merges.started_together
            * (_START_ODDS * _START_ANSWERS)
            / (_START_ANSWERS + len(fit.votes))
        )
    # What a person has set apart is never forced to join, nor joins by guess unless k calls for it.
    is_owned = fit.inference.is_owned.copy()
    bound = np.r_[fit.inference.bound_groups, np.flatnonzero(is_owned)]
    odds[bound] = np.where((odds[bound] > 0) & bool(count), odds[bound], -np.inf)
    others = np.argsort(-odds, axis=1)[:, : None if count else _PARTNERS]
    groups, others = np.repeat(np.arange(len(odds)), others.shape[1]), others.ravel()
    merit, fewest = odds[groups, others], count or 1.0
    if count is None:
        fewest = constants.shown * expit(-odds).prod(axis=1).sum()
        # The rows that a join is expected to misplace, which count for more in a larger group.
        # In a small one they count for less only as far as the join may be right.
        chance, relative = expit(merit), sizes[others] / sizes.mean()
        risk = (1 - 2 * chance) * sizes[groups] * np.maximum(relative, 1 - 2 * chance)
        pays = (risk < constants.cluster_cost) & (merit > _IMPOSSIBLE)
        # Of unlikely joins, one with a small group is the lesser risk.
        merit = np.where(pays, merit - (merit < 0) * np.log(sizes[others]) / 2, -np.inf)
    order = np.argsort(-merit, kind="stable")[: np.isfinite(merit).sum()]
    joins = list(zip(groups[order].tolist(), others[order].tolist(), strict=True))
    target, left = np.arange(len(odds)), len(odds)
    # A given number overrules the answers if it must, but none that bind.
    for refusal in (_REFUSED, -BINDING / 2) if count else (_REFUSED,):
        for small, other in joins:
            if left - 1 < fewest and (count or odds[small, other] < 0):
                break
            # The evidence is that of all the groups which have joined the two by now.
            large = target[other]
            is_refused = evidence[small, large] <= refusal or is_owned[small] & is_owned[large]
            if target[small] == small != large and not is_refused:
                is_owned[large] |= is_owned[small]
                target[target == small], left = large, left - 1
                evidence[large] += evidence[small]
                evidence[:, large] = evidence[large]
    return target


def cluster_count(fit: Fit) -> int | None:
    """The given number, or more if the answers set more groups apart from each other."""
    if (k := fit.n_clusters) is None:
        return None
    apart = fit.inference.merge_evidence < _PROVEN_APART
    free, found = np.ones(len(apart), bool), 0
    for group in np.argsort(-fit.merges.sizes, kind="stable"):
        if free[group]:
            free, found = free & apart[group], found + 1
    closure = fit.votes.closure
    return found if found > k and (closure.conflicting or needs_more_than(k, closure)) else k


class Clusters:
    """The working set's clusters, counted from 0.

    Attributes
    ----------
    of_group, of_site : each group's cluster, and each site's
    ids, site_ids : each cluster's id, and each site's
    """

    def __init__(self, fit: Fit) -> None:
        self._fit, state, is_owned = fit, fit.state, fit.inference.is_owned
        if fit.is_untouched:
            self.of_site = fit.context.first_labels
            self.of_group = self.of_site[fit.inference.anchor_sites]
        else:
            is_given = len(state.given_ids) > 0
            joined = state.given_ids if is_given else join_groups(fit, cluster_count(fit))
            self.of_group = np.unique(joined, return_inverse=True)[1]
            self.of_site = self.of_group[fit.placed]
        self.count = int(max(self.of_group.max(), self.of_site.max())) + 1
        if len(state.given_ids):
            self.ids = np.unique(state.given_ids)
        else:
            fixed = dict(zip(self.of_group[is_owned], state.owners[is_owned], strict=True))
            self.ids = carry_ids(self.of_site, self.count, state.ids, fixed, state.reserved)
        self.site_ids = self.ids[self.of_site]

    def summed(self, beliefs: Array) -> Array:
        """From beliefs in the groups to chances for the clusters."""
        return (membership(self.of_group, self.count) @ beliefs[:, :-1].T).T

    @cached_property
    def chances(self) -> Array:
        """Each site's, with the highest for its own cluster."""
        chances = self.summed(self._fit.beliefs) + np.float32(1e-9)
        own = np.arange(len(chances)), self.of_site
        chances[own] = np.maximum(chances[own], _OWN_LEAD * chances.max(axis=1))
        return normalised(chances)
