"""States in which the groups are as a person has decided, or as they were on earlier data."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from activecc._arrays import Array
from activecc.annotators.votes import Votes
from activecc.models.committee.clusters import Clusters
from activecc.models.committee.context import FitContext
from activecc.models.committee.fit import Fit
from activecc.models.committee.linear_algebra import (
    best_of_each,
    membership,
    remoteness,
    squared_distances,
)
from activecc.models.committee.split_merge import LEAST_BELIEF
from activecc.models.committee.state import NEW_TOPIC, NOBODY, ModelState, usual_churn
from activecc.models.protocol import Decisions, Outline


class Regrouping:
    """The groups of `fit`, changed no more than the `decisions` and a move demand."""

    def __init__(self, fit: Fit, clusters: Clusters, decisions: Decisions) -> None:
        self._fit, self._geometry, self._decisions = fit, fit.context.geometry, decisions
        inference = fit.inference
        self._placed = fit.placed.copy()
        self._anchors = inference.exemplars[inference.anchors].tolist()
        self._ids = clusters.ids[clusters.of_group]
        owners = fit.state.owners
        self._owners = np.where(np.isin(owners, list(decisions.extents)), owners, NOBODY)
        self._moved: dict[int, int] = {}
        for cluster, extent in decisions.extents.items():
            self._own(cluster, extent)

    def _own(self, cluster: int, extent: Array) -> None:
        """Anchor one group at the cluster's keeper: the keeper's own group, or a new one."""
        keeper = int(extent[0])
        if cluster in self._owners:
            group = int((self._owners == cluster).argmax())
        elif (found := self._free_group(cluster, keeper)) is not None:
            group = found
            if self._ids[group] != cluster:
                self._vacate(cluster)
                is_part = (self._ids == self._ids[group]) & (self._owners == NOBODY)
                self._ids[is_part] = cluster
        else:
            self._vacate(cluster)
            group = len(self._anchors)
            self._anchors.append(keeper)
            self._ids, self._owners = np.r_[self._ids, cluster], np.r_[self._owners, NOBODY]
            self._put(extent, group)
        self._owners[group], self._anchors[group] = cluster, keeper
        self._put(extent[:1], group)

    def _free_group(self, cluster: int, keeper: int) -> int | None:
        if cluster == self._decisions.founded:
            return None
        if keeper in self._anchors:
            group = self._anchors.index(keeper)
        elif self._ids[group := self._placed[self._geometry.sites(np.r_[keeper])[0]]] != cluster:
            return None
        return int(group) if self._owners[group] == NOBODY else None

    def _vacate(self, cluster: int) -> None:
        """The model had given this id to other rows."""
        self._ids[self._ids == cluster] = max(*self._ids, *self._decisions.reserved) + 1

    def move(self, rows: Array, cluster: int) -> None:
        for group in np.flatnonzero(self._owners == cluster).tolist():
            self._put(rows, group)

    def _put(self, rows: Array, group: int) -> None:
        inside = rows[np.isin(rows, self._geometry.rows)]
        self._placed[self._geometry.sites(inside)] = group
        self._moved |= dict.fromkeys(rows.tolist(), group)

    def state(self) -> ModelState:
        fit, before = self._fit, self._fit.state
        successors = np.array([self._successor(group) for group in range(len(self._anchors))])
        staying, place = np.unique(successors, return_inverse=True)
        anchors = np.array(self._anchors)[staying]
        exemplars = pd.unique(np.r_[fit.inference.exemplars, anchors])
        known = fit.beliefs_of(exemplars)[:, :-1]
        beliefs = (membership(place[: known.shape[1]], len(staying)) @ known.T).T
        at = pd.Index(exemplars).get_indexer(np.r_[list(self._moved), anchors])
        groups = np.r_[place[list(self._moved.values())], : len(staying)]
        beliefs[at[at >= 0]] = groups[at >= 0, None] == np.arange(len(staying))
        placed, ids = place[self._placed].astype(np.int16), self._ids[staying]
        return replace(
            before,
            exemplars=exemplars,
            beliefs=sparse.csr_array(beliefs * (beliefs > LEAST_BELIEF), dtype=np.float32),
            anchors=at[-len(staying) :],
            placed=placed,
            ids=ids[placed].astype(np.int16),
            consensus=np.empty(0),
            owners=self._owners[staying],
            given_ids=ids,
            by_hand=np.array(list(self._decisions.placed), np.intp),
            reserved=np.array(sorted(self._decisions.reserved), np.intp),
            n_added=self._decisions.n_added,
        )

    def _successor(self, group: int) -> int:
        """A group whose anchor was moved gets another, or ends if it has no row left."""
        if (went_to := self._moved.get(self._anchors[group], group)) == group:
            return group
        rows = self._geometry.rows
        sites = np.flatnonzero((self._placed == group) & ~np.isin(rows, self._anchors))
        if not len(sites) or group >= len(self._fit.state.anchors):
            return went_to
        self._anchors[group] = int(rows[sites[self._fit.beliefs[sites, group].argmax()]])
        return group


def resumed_state(
    context: FitContext, outline: Outline, site_ids: Array, votes: Votes, n_added: int
) -> ModelState:
    """From the groups of an earlier model. `site_ids` are the clusters shown, or else −1."""
    geometry = context.geometry
    groups = np.unique(outline.groups, return_inverse=True)[1]
    apart = squared_distances(geometry.local, geometry.whiten(geometry.embedded(outline.rows)))
    # A site joins the nearest known row, and one of its own cluster if there is any.
    apart += (site_ids[:, None] != outline.ids) * (site_ids[:, None] >= 0) * (1 + apart.max())
    placed, sites = groups[apart.argmin(axis=1)], geometry.sites(outline.rows)
    inside = geometry.rows[sites] == outline.rows
    placed[sites[inside]] = groups[inside]

    count = int(groups.max()) + 1
    centrality = -remoteness(geometry.smoothed[sites], groups, count)
    anchors = best_of_each(groups, np.where(outline.is_anchor, np.inf, centrality), count)
    exemplars = pd.unique(np.r_[outline.rows[anchors], votes.pairs.ravel()])
    at = pd.Index(outline.rows).get_indexer(exemplars)
    known = np.where(at >= 0, groups[at], placed[geometry.sites(exemplars)])
    ids = pd.Series(outline.ids).groupby(groups).agg(lambda part: part.mode()[0]).to_numpy()
    started = ids[placed].astype(np.int16)
    started[sites[inside & (site_ids[sites] < 0)]] = NEW_TOPIC
    return replace(
        context.first_state(),
        exemplars=exemplars,
        beliefs=sparse.csr_array(membership(known, count).T),
        anchors=np.arange(count),
        placed=placed.astype(np.int16),
        ids=ids[placed].astype(np.int16),
        churn=np.array([usual_churn(len(votes))]),  # an outline does not tell
        taught=placed.astype(np.int16),
        taught_at=len(votes),
        owners=np.full(count, NOBODY),
        started=started,
        n_resumed=len(set(ids.tolist())) - n_added,
        given_ids=ids,
    )
