"""The model of duplicates behind the protocols."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from activecc._arrays import Array, Pair
from activecc._pairs import pair_keys
from activecc._threads import single_threaded
from activecc.annotators.votes import Votes
from activecc.constraints import ConstraintSet
from activecc.models.fields import Evidence, FieldTable
from activecc.models.linkage.coherence import overlaps
from activecc.models.linkage.explanation import explanation
from activecc.models.linkage.fit import Fit
from activecc.models.linkage.graph import CandidatePairs
from activecc.models.linkage.identities import Identities
from activecc.models.linkage.links import Links
from activecc.models.linkage.questions import shortlist
from activecc.models.protocol import ByRow, Candidate, Decisions, Outline, SavedState

_CLEAR = 2.0  # log odds
_SETTLED = 0.03  # below this doubt, a surprising answer is about as likely a slip


@dataclass(frozen=True)
class Things:
    """The partition: each row's id and confidence."""

    labels: Array
    confidence: Array

    @cached_property
    def ids(self) -> Array:
        return np.flatnonzero(np.bincount(self.labels))

    def place(self, rows: Array | None = None) -> tuple[Array, Array]:
        rows = np.arange(len(self.labels)) if rows is None else rows
        return self.labels[rows], self.confidence[rows]


@dataclass(frozen=True)
class LinkageModel:
    """A `Model` that `ComparesRecords` and `Regroups`.

    It is a function of the votes and not of their history, and works nothing out until it is asked.
    """

    fit: Fit
    identities: Identities

    @classmethod
    def start(
        cls,
        table: FieldTable,
        *,
        error_rate: float | None = None,
        seed: int = 0,
        askable: Array | None = None,
    ) -> LinkageModel:
        """The model of a table, before any answer."""
        fit = Fit(CandidatePairs(table, seed, askable), Votes(ConstraintSet()), error_rate)
        return cls(fit, Identities())

    def updated(self, votes: Votes, *, imported: bool = False) -> LinkageModel:
        return replace(self, fit=self.fit.of(votes))

    @cached_property
    def _working(self) -> Links:
        return self.fit.links(self.fit.candidates.working, self.fit.consistent, self.identities)

    @single_threaded()
    def candidates(
        self, count: int, is_usable: ByRow, labels: ByRow | None = None
    ) -> list[Candidate]:
        links = self._working
        pairs = links.rows[links.pairs]
        rows = self.fit.candidates.working.rows
        usable = np.zeros(len(self.fit.candidates.table), bool)
        usable[rows] = is_usable(rows)
        is_new = ~np.isin(pair_keys(pairs), pair_keys(self.fit.votes.pairs))
        return shortlist(links, usable[pairs].all(axis=1) & is_new, count)

    @single_threaded()
    def p_same(self, pairs: Array) -> Array:
        return self.fit.p_same(pairs)

    @single_threaded()
    def left_out_odds(self) -> Array:
        return self.fit.left_out_odds(self._working)

    @single_threaded()
    def partition(self, kept: ConstraintSet) -> Things:
        links = self.fit.links(self.fit.candidates.whole, kept, self.identities)
        return Things(self.identities.of(links.dendrogram.clusters), links.confidence())

    def saved(self) -> SavedState:
        return self.identities.saved()

    def restored(self, state: SavedState, votes: Votes) -> LinkageModel:
        return replace(self.updated(votes), identities=Identities(**state))

    # ComparesRecords

    @single_threaded()
    def explain(self, i: int, j: int) -> list[Evidence]:
        return explanation(self.fit.candidates.comparison, self.fit.weights.mean, i, j)

    def neighbours(self) -> Array:
        return self.fit.candidates.whole.pairs

    def overlaps(self, first: Array, second: Array) -> Array:
        return overlaps(self.fit.candidates.working, self.fit.weights, first, second).toarray()

    @single_threaded()
    def clearest_matches(self) -> Array:
        graph = self.fit.candidates.working
        pairs, odds = graph.rows[graph.pairs], self.fit.weights.odds(graph.signals)
        differ = [np.not_equal(*field.codes[pairs].T) for field in self.fit.candidates.table.fields]
        clear = np.flatnonzero(np.any(differ, axis=0) & (odds > _CLEAR))
        return pairs[clear[np.argsort(-odds[clear], kind="stable")]]

    @single_threaded()
    def expected_gain(self, n_answers: int) -> float:
        links = self._working
        gains = np.sort((links.doubt.clip(max=0.5) * links.reach)[links.doubt > _SETTLED])[::-1]
        return min(1, float(gains[:n_answers].sum() / max(1, expit(links.odds) @ links.reach)))

    # Regroups

    def regrouped(
        self, votes: Votes, decisions: Decisions, moved: Mapping[int, Array]
    ) -> LinkageModel:
        return replace(self.updated(votes), identities=self.identities.decided(decisions))

    def opinion(self, rows: Array) -> tuple[Array, Array]:
        return self.partition(self.fit.consistent).place(rows)

    def wanted_merges(self) -> list[Pair]:
        return []  # an answer that links two people's groups proposes their merge by itself

    def lesser_half(self, rows: Array) -> Array:
        confidence = self.opinion(rows)[1]
        is_lesser = confidence == confidence.min()
        return is_lesser if not is_lesser.all() else np.arange(len(rows)) >= (len(rows) + 1) // 2

    def outline(self, ids_of: ByRow) -> Outline:
        ids = ids_of(np.arange(len(self.fit.candidates.table)))
        rows = np.flatnonzero(np.isin(ids, ids[self.fit.candidates.working.rows]))
        is_answered = np.isin(rows, self.fit.votes.pairs)
        return Outline(rows, ids[rows], ids[rows], np.zeros(len(rows), bool), is_answered)

    def resumed(self, votes: Votes, outline: Outline, ids_of: ByRow, n_added: int) -> LinkageModel:
        shown = ids_of(np.arange(len(self.fit.candidates.table)))
        return replace(self.updated(votes), identities=self.identities.after(shown))

    def strangers(self, votes: Votes, is_new: Array) -> list[Array]:
        return []  # a new thing is nothing to ask about
