"""The committee behind the protocols."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import expit

from activecc._arrays import Array, Matrix, Pair
from activecc._threads import single_threaded
from activecc.annotators.rates import is_heeded
from activecc.annotators.votes import Votes
from activecc.constraints import ConstraintSet
from activecc.measures.dissimilarity import Dissimilarity, Metric
from activecc.models.committee.batch_fit import batch_fit, first_distrust
from activecc.models.committee.candidates import Shortlist
from activecc.models.committee.clusters import Clusters
from activecc.models.committee.confidence import Confidence
from activecc.models.committee.constants import Constants
from activecc.models.committee.contexts import Contexts
from activecc.models.committee.fit import Fit
from activecc.models.committee.inference import earlier_distrust
from activecc.models.committee.partition import CommitteePartition
from activecc.models.committee.propagation import chance_same
from activecc.models.committee.regrouping import Regrouping, resumed_state
from activecc.models.committee.reweighting import carried_over
from activecc.models.committee.state import ModelState
from activecc.models.committee.step import step
from activecc.models.committee.strangers import find_strangers
from activecc.models.protocol import ByRow, Candidate, Decisions, Layout, Outline, SavedState

# Imported answers that a session asked for are taken in turn, as it took them.
_SINGLY = 300  # so many one at a time,
_STRIDE_GROWTH = 60  # and then one more at a time for each so many
_FEWEST_FOR_BATCH = 10
_UNRELATED_SHARE = 0.05  # a session seldom pairs two rows that are both new
_MAIN_PART = 0.8  # a group with this share of its cluster has only strays beside it


class CommitteeModel:
    """A `Model` that `HasGeometry`, `WeighsColumns`, `OffersChoices` and `Regroups`.

    It works on one thread, since other counts would round in other ways.
    """

    @single_threaded()
    def __init__(self, contexts: Contexts, state: ModelState, votes: Votes) -> None:
        self._contexts, self._context = contexts, contexts.at(state.shares, state.nodes)
        self._geometry = self._context.geometry
        self._fit = Fit(self._context, state, votes)
        self._clusters = Clusters(self._fit)

    @classmethod
    @single_threaded()
    def start(
        cls,
        X: Matrix,
        *,
        n_clusters: int | None = None,
        metric: Metric = "euclidean",
        error_rate: float | None = None,
        seed: int = 0,
        askable: Array | None = None,
        layout: Layout | None = None,
        constants: Constants | None = None,
    ) -> CommitteeModel:
        """The model of checked features, before any answer."""
        constants = constants or Constants()
        contexts = Contexts(X, n_clusters, metric, error_rate, seed, askable, layout, constants)
        return cls(contexts, contexts.given.first_state(), Votes(ConstraintSet()))

    @single_threaded()
    def updated(self, votes: Votes, *, imported: bool = False) -> CommitteeModel:
        if votes == self._fit.votes:
            return self
        if not imported:
            return self._stepped(votes)
        first = len(self._fit.votes)
        if not self._has_led_to(votes.constraints[first : first + _SINGLY]):
            return self._fitted_whole(votes)
        model, done = self, first
        while done < len(votes):
            done += 1 + max(0, done - first - _SINGLY) // _STRIDE_GROWTH
            model = model.updated(votes[:done])
        return model

    def _stepped(self, votes: Votes) -> CommitteeModel:
        state, contexts = step(self._fit, votes, self._clusters.site_ids), self._contexts
        if contexts.is_due(votes, state.weighed_at):
            heeded = votes.by(is_heeded(earlier_distrust(self._context, state, votes)))
            if (context := contexts.favoured(heeded, self._context)) is not self._context:
                state = carried_over(Fit(self._context, state, votes), context, contexts)
            state = replace(state, weighed_at=len(votes))
        return self._at(state, votes)

    def _fitted_whole(self, votes: Votes) -> CommitteeModel:
        fit, contexts = self._fit, self._contexts
        distrust = first_distrust(fit, votes) if len(votes.names) > 1 else None
        heeded = votes if distrust is None else votes.by(is_heeded(distrust))
        if (context := contexts.favoured(heeded, self._context)) is not self._context:
            anew = (
                context.first_state() if fit.is_untouched else carried_over(fit, context, contexts)
            )
            fit = Fit(context, anew, fit.votes)
        return self._at(replace(batch_fit(fit, votes, distrust), weighed_at=len(votes)), votes)

    def _has_led_to(self, new: ConstraintSet) -> bool:
        """Whether the pairs start from an exemplar, and go on from rows that are known by then."""
        if len(new) < _FEWEST_FOR_BATCH:
            return True
        known = self._fit.inference.exemplars
        first = np.unique(np.r_[known, new.pairs.ravel()], return_index=True)[1] - len(known)
        both_new = np.bincount(first[first >= 0] // 2, minlength=len(new)) == 2
        is_sorted = len(new) > _FEWEST_FOR_BATCH and (np.diff(new.must_link.astype(int)) <= 0).all()
        return not (both_new[0] or is_sorted) and both_new.mean() < _UNRELATED_SHARE

    def _at(self, state: ModelState, votes: Votes) -> CommitteeModel:
        return CommitteeModel(self._contexts, state, votes)

    def candidates(
        self, count: int, is_usable: ByRow, labels: ByRow | None = None
    ) -> list[Candidate]:
        theirs = None if labels is None else labels(self.sample)
        return Shortlist(self._fit, is_usable(self.sample), theirs).candidates(count)

    def p_same(self, pairs: Array) -> Array:
        first, second = map(self._fit.beliefs_of, pairs.T)
        merges = expit(self._fit.merges.odds)
        across = np.einsum("ij,ij->i", first[:, :-1] @ (merges + merges.T), second[:, :-1])
        return (chance_same(first, second) + across).clip(0, 1)

    def left_out_odds(self) -> Array:
        consensus = self._fit.state.consensus
        return consensus if len(consensus) else self._fit.left_out_odds

    @single_threaded()
    def partition(self, kept: ConstraintSet) -> CommitteePartition:
        weigher = self._contexts.weigher if len(self._fit.votes) else None
        cohesion = 1.0 if weigher is None else weigher.cohesion
        confidence = Confidence(self._fit, self._clusters).calibrated(cohesion)
        return CommitteePartition(self._fit, self._clusters, kept, confidence)

    def saved(self) -> SavedState:
        return self._fit.state.to_arrays()

    def restored(self, state: SavedState, votes: Votes) -> CommitteeModel:
        return self._at(ModelState.from_arrays(state), votes)

    # HasGeometry

    @property
    def sample(self) -> Array:
        return self._geometry.rows

    @property
    def distance(self) -> Dissimilarity:
        return self._geometry.distance

    def embedded(self, rows: Array) -> Array:
        return self._geometry.embedded(rows)

    def whitened(self, rows: Array) -> Array:
        return self._geometry.whiten(self.embedded(rows))

    def similarity(self, rows: Array) -> Array:
        sites = self._geometry.sites(rows)
        return self._geometry.kernel[np.ix_(sites, sites)]

    def overlap(self, rows: Array) -> Array:
        sites, graph = self._geometry.sites(rows), self._context.graph
        explained = graph.trained_on(self._fit.vote.trained).explained_by(sites)[:, sites]
        return (explained / (np.diag(explained) + graph.nugget)).clip(0, 1)

    # WeighsColumns

    def relevance(self, ids_of: ByRow) -> Array | None:
        if (weigher := self._contexts.weigher) is None:
            return None
        shares = self._contexts.shares_of(self._context)
        found = shares * weigher.columns.explained(self.sample, ids_of(self.sample))
        return found / found.sum() if found.any() else shares

    @property
    def scales(self) -> Array | None:
        return self.distance.scales

    # OffersChoices

    @property
    def anchors(self) -> Array:
        return self._fit.inference.exemplars[self._fit.inference.anchors]

    def exemplars(self, is_usable: ByRow) -> list[Array]:
        shortlist = Shortlist(self._fit, is_usable(self.sample))
        return [shortlist.exemplars(group) for group in range(len(self.anchors))]

    # Regroups

    @single_threaded()
    def regrouped(
        self, votes: Votes, decisions: Decisions, moved: Mapping[int, Array]
    ) -> CommitteeModel:
        regrouping = Regrouping(self._fit, self._clusters, decisions)
        for cluster, rows in moved.items():
            regrouping.move(rows, cluster)
        return self._at(regrouping.state(), votes)

    @single_threaded()
    def opinion(self, rows: Array) -> tuple[Array, Array]:
        own = Confidence(self._fit, self._clusters).own
        return CommitteePartition(self._fit, self._clusters, ConstraintSet(), own).place(rows)

    def wanted_merges(self) -> list[Pair]:
        ids = self._fit.state.owners[np.argwhere(self._fit.merges.is_wanted)]
        return [(a, b) for a, b in ids.tolist()]

    def outline(self, ids_of: ByRow) -> Outline:
        rows = np.union1d(self.sample, self._fit.inference.exemplars)
        groups = self._fit.beliefs_of(rows)[:, :-1].argmax(axis=1)
        answered = np.isin(rows, self._fit.votes.pairs)
        return Outline(rows, ids_of(rows), groups, np.isin(rows, self.anchors), answered)

    @single_threaded()
    def resumed(
        self, votes: Votes, outline: Outline, ids_of: ByRow, n_added: int
    ) -> CommitteeModel:
        context = self._contexts.favoured(votes, self._context)
        state = resumed_state(context, outline, ids_of(self.sample), votes, n_added)
        return self._at(replace(state, weighed_at=len(votes)), votes)

    @single_threaded()
    def strangers(self, votes: Votes, is_new: Array) -> list[Array]:
        return find_strangers(self._contexts.favoured(votes, self._context).geometry, is_new)

    def lesser_half(self, rows: Array) -> Array:
        sites = self._geometry.sites(rows)
        groups = self._fit.placed[sites]
        is_main = groups == np.bincount(groups).argmax()
        if is_main.mean() < _MAIN_PART:
            return ~is_main
        side = self._fit.splits.margin[sites] > 0
        return is_main & (side if side.mean() < 0.5 else ~side)
