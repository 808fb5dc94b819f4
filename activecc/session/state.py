"""All that derives from one state of the log, worked out when it is first needed."""

from __future__ import annotations

from functools import cached_property
from itertools import chain, islice

import numpy as np

from activecc._arrays import Array, Matrix
from activecc._threads import single_threaded
from activecc.errors import InputError
from activecc.models.predictor import Predictor
from activecc.models.protocol import Model, OffersChoices, Predicts, WeighsColumns
from activecc.pruning import PruneResult
from activecc.selection.choices import choices, likeliest_first
from activecc.selection.eligibility import Eligibility
from activecc.selection.question import Choice, Question
from activecc.selection.selector import Selector
from activecc.selection.sharing import Seat
from activecc.selection.strategies import Product
from activecc.selection.view import View
from activecc.session.engine import Engine
from activecc.session.outcome import Laid, Outcome
from activecc.session.shown import Shown


class State:
    """The `outcome` of the whole log, and the questions to ask of it."""

    def __init__(self, engine: Engine, laid: Laid | None = None) -> None:
        self._engine, self._settings = engine, engine.settings
        self.n_rows, self.sample = engine.n_rows, engine.sample
        self.standing = engine.log.standing
        self.outcome = Outcome(engine, list(engine.log.path), self.standing, laid)
        self.groups, self.stated = self.outcome.groups, self.outcome.stated.constraints
        self._heard = self.outcome.heard.constraints
        self._questions: dict[tuple[str | None, frozenset[int]], Question | None] = {}

    @property
    def model(self) -> Model:
        return self.outcome.model

    @property
    def pruned(self) -> PruneResult:
        return self.outcome.pruned

    @property
    def partition(self) -> Shown:
        return self.outcome.shown

    @cached_property
    def placed(self) -> tuple[Array, Array]:
        """Every row's cluster id and confidence."""
        return self.partition.place()

    def place(self, rows: Array) -> tuple[Array, Array]:
        return self.partition.place(rows)

    def ids_of(self, rows: Array) -> Array:
        return self.place(rows)[0]

    @cached_property
    def column_shares(self) -> Array | None:
        """Each column's share in what sets the clusters apart, if the answers weigh columns."""
        # A clusterer gets the features as they are given, and keeps its reasons to itself.
        is_own = self._engine.clusterer is None
        if is_own and isinstance(self.model, WeighsColumns) and len(self.stated):
            return self.model.relevance(self.ids_of)
        return None

    def members(self, cluster: int) -> Array:
        return np.flatnonzero(self.placed[0] == cluster)

    @property
    def names(self) -> dict[int, str]:
        return {c: self.groups.names[c] for c in self.groups.keepers if c in self.groups.names}

    @cached_property
    def predictor(self) -> Predictor:
        if not isinstance(own := self.outcome.own, Predicts):
            raise InputError("This model cannot place new rows.")
        is_own = self.partition.is_plain and self.outcome.plug_in is None
        return own.predictor(None if is_own else self.placed[0].take)

    def predict_proba(self, X: Matrix) -> Array:
        """A column for each of the partition's ids."""
        plug_in = self.outcome.plug_in if self.partition.is_plain else None
        if (ids := None if plug_in is None else plug_in.predict(X)) is None:
            return self.predictor.probabilities(X)
        return (ids[:, None] == self.partition.ids).astype(float)

    def own_rows(self, X: Matrix) -> tuple[Array, Array]:
        """Which rows of `X` are the session's own, and the clusters that it shows for them."""
        found, rows = self._engine.recall(self.predictor)(X)
        return found, self.ids_of(rows)

    @cached_property
    def open_topics(self) -> list[Array]:
        """The sets of new rows that fit no group, and that nobody has looked at."""
        if not (topics := self._engine.strangers()):
            return []
        seen = [*chain.from_iterable(self.standing.asked), *self.groups.fixed]
        return [rows for rows in topics if not np.isin(rows, seen).any()]

    def rivals_of(self, row: int) -> Array:
        """The anchors that a stranger may belong with, the likeliest first."""
        assert isinstance(self.model, OffersChoices)
        anchors = np.setdiff1d(self.model.anchors, np.concatenate(self.open_topics))
        return anchors[likeliest_first(self.model, row, anchors)]

    def _about_topics(self, eligible: Eligibility, count: int) -> list[Question]:
        """For each open topic, whether its most typical row belongs to the likeliest group."""
        pairs = (
            next(((row, o) for o in self.rivals_of(row).tolist() if eligible.is_open(row, o)), None)
            for row in self._topic_leaders(eligible)
        )
        found = list(islice(filter(None, pairs), count))
        return self._selector(eligible).describe(found) if found else []

    def _topic_leaders(self, eligible: Eligibility) -> list[int]:
        usable = (rows[eligible.is_usable(rows)][:1].tolist() for rows in self.open_topics)
        return [row for row in chain.from_iterable(usable) if row not in eligible.avoid]

    def _eligible(self, annotator: str | None, avoid: frozenset[int]) -> Eligibility:
        said = ((a.i, a.j, a.same) for a in self.standing.answers if a.annotator == annotator)
        rows, asked = self._engine.rows, self.standing.asked
        return Eligibility(rows, self._heard.closure_graph, asked, annotator, said, avoid)

    def _seat(self, annotator: str | None) -> Seat:
        return Seat(
            annotator, self.outcome.stated, lambda: (self.pruned.rates, self.pruned.suspicion)
        )

    def selector(self, annotator: str | None = None) -> Selector:
        return self._selector(self._eligible(annotator, frozenset()))

    def _selector(self, eligible: Eligibility) -> Selector:
        engine, settings = self._engine, self._settings
        # Our own scores need no pruned set, so the wait for a question does not include pruning.
        held = self._heard if isinstance(engine.strategy, Product) else self.pruned.kept
        view = View(
            engine.X,
            settings.n_clusters,
            held,
            engine.rows.askable,
            lambda: self.placed[0],
            eligible.is_open,
            np.random.default_rng([settings.seed, len(self.standing.answers)]),
        )
        labels = None if engine.clusterer is None else self._plug_in_labels
        checks = settings.error_rate != 0
        return Selector(self.model, engine.strategy, view, eligible, labels, checks)

    def _plug_in_labels(self, rows: Array) -> Array:
        assert self.outcome.plug_in is not None
        return self.outcome.plug_in.sample_labels(rows)

    @single_threaded()
    def question(self, annotator: str | None, avoid: frozenset[int]) -> Question | None:
        if (annotator, avoid) not in self._questions:
            seat, eligible = self._seat(annotator), self._eligible(annotator, avoid)
            found = self._about_topics(eligible, 1) or self._next(seat, eligible)
            self._questions[annotator, avoid] = next(iter(found), None)
        return self._questions[annotator, avoid]

    def _next(self, seat: Seat, eligible: Eligibility) -> list[Question]:
        selector = self._selector(eligible)
        if (pair := seat.second_opinion(eligible)) is not None:
            return selector.describe([pair])
        return seat.pick(selector.batch(seat.wanted(1)), 1)

    @single_threaded()
    def batch(self, count: int, annotator: str | None) -> list[Question]:
        seat, eligible = self._seat(annotator), self._eligible(annotator, frozenset())
        first = self._about_topics(eligible, count)
        if not (count := count - len(first)):
            return first
        others = seat.pick(self._selector(eligible).batch(seat.wanted(count)), count)
        return first + [q for q in others if all((q.i, q.j) != (p.i, p.j) for p in first)]

    @single_threaded()
    def choices(
        self, count: int, size: int, annotator: str | None, avoid: frozenset[int]
    ) -> list[Choice]:
        seat, eligible = self._seat(annotator), self._eligible(annotator, avoid)
        wanted, leaders = seat.wanted(count), self._topic_leaders(eligible)
        found = choices(
            self.model,
            self.sample,
            eligible,
            self.ids_of,
            size,
            wanted,
            leaders,
            self.groups.placed,
        )
        best = list(islice(found, wanted))
        first = [choice for choice in best if choice.row in leaders][:count]
        rest = count - len(first)
        return first + (seat.pick(best[len(first) :], rest) if rest else [])
