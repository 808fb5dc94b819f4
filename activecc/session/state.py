"""All that derives from one state of the log, worked out when it is first needed."""

from __future__ import annotations

import warnings
from functools import cached_property
from itertools import islice

import numpy as np

from activecc._arrays import Array, Matrix
from activecc._threads import single_threaded
from activecc.cluster.committee import too_few_clusters
from activecc.constraints.consistent import needs_more_than
from activecc.errors import ActiveCCWarning, InputError
from activecc.models.predictor import Predictor
from activecc.models.protocol import Model, Partition, Predicts
from activecc.pruning import PruneResult, judge
from activecc.selection.choices import choices
from activecc.selection.eligibility import Eligibility
from activecc.selection.question import Choice, Question
from activecc.selection.selector import Selector
from activecc.selection.sharing import Seat
from activecc.selection.strategies import Product
from activecc.selection.view import View
from activecc.session.engine import Engine
from activecc.session.names import claims
from activecc.session.plug_in import PlugInPartition


class State:
    """Answers give the model, the model prunes them, and what is kept gives the partition."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._settings = engine, engine.settings
        self.n_rows, self.sample = engine.n_rows, engine.sample
        self.n_clusters = engine.settings.n_clusters
        self.standing = engine.log.standing
        self.votes = self.standing.votes
        self.stated = self.votes.constraints
        self._questions: dict[tuple[str | None, frozenset[int]], Question | None] = {}
        self._claims: dict[int, dict[int, list[str]]] = {}

    @cached_property
    def model(self) -> Model:
        model, k = self._engine.model(), self.n_clusters
        if k and not self._engine.warned_of_clusters:
            closure = self.stated.closure_graph
            if not closure.conflicting and needs_more_than(k, closure):
                self._engine.warned_of_clusters = True
                message = too_few_clusters(k, len(model.partition(self.stated).ids))
                warnings.warn(message, ActiveCCWarning, stacklevel=2)
        return model

    @cached_property
    def pruned(self) -> PruneResult:
        return judge(self.model, self.votes, self._settings.error_rate)

    @cached_property
    def _own_partition(self) -> Partition:
        return self.model.partition(self.pruned.kept)

    @cached_property
    def _plug_in(self) -> PlugInPartition | None:
        if (clusterer := self._engine.clusterer) is None:
            return None
        return PlugInPartition(clusterer, self.pruned.kept, self._get_own_partition)

    def _get_own_partition(self) -> Partition:
        return self._own_partition

    @property
    def partition(self) -> Partition:
        return self._plug_in or self._own_partition

    @cached_property
    def placed(self) -> tuple[Array, Array]:
        """Every row's cluster id and confidence."""
        return self.partition.place()

    def place(self, rows: Array) -> tuple[Array, Array]:
        return self.partition.place(rows)

    def ids_of(self, rows: Array) -> Array:
        return self.place(rows)[0]

    @cached_property
    def predictor(self) -> Predictor:
        if not isinstance(own := self._own_partition, Predicts):
            raise InputError("This model cannot place new rows.")
        return own.predictor(None if self._plug_in is None else self._plug_in.ids_of)

    def predict_proba(self, X: Matrix) -> Array:
        """A column for each of the partition's ids."""
        ids = None if self._plug_in is None else self._plug_in.predict(X)
        if ids is None:
            return self.predictor.probabilities(X)
        return (ids[:, None] == self.partition.ids).astype(float)

    def _eligible(self, annotator: str | None, avoid: frozenset[int]) -> Eligibility:
        said = ((a.i, a.j, a.same) for a in self.standing.answers if a.annotator == annotator)
        rows, asked = self._engine.rows, self.standing.asked
        return Eligibility(rows, self.stated.closure_graph, asked, annotator, said, avoid)

    def _seat(self, annotator: str | None) -> Seat:
        return Seat(annotator, self.votes, lambda: (self.pruned.rates, self.pruned.suspicion))

    def selector(self, annotator: str | None = None) -> Selector:
        return self._selector(self._eligible(annotator, frozenset()))

    def _selector(self, eligible: Eligibility) -> Selector:
        engine, settings = self._engine, self._settings
        # Our own scores need no pruned set, so the wait for a question does not include pruning.
        held = self.stated if isinstance(engine.strategy, Product) else self.pruned.kept
        view = View(
            engine.X,
            settings.n_clusters,
            held,
            engine.rows.askable,
            lambda: self.placed[0],
            eligible.is_open,
            np.random.default_rng([settings.seed, len(self.standing.answers)]),
        )
        labels = None if self._plug_in is None else self._plug_in.sample_labels
        checks = settings.error_rate != 0
        return Selector(self.model, engine.strategy, view, eligible, labels, checks)

    @single_threaded()
    def question(self, annotator: str | None, avoid: frozenset[int]) -> Question | None:
        if (annotator, avoid) not in self._questions:
            seat, eligible = self._seat(annotator), self._eligible(annotator, avoid)
            selector = self._selector(eligible)
            if (pair := seat.second_opinion(eligible)) is not None:
                found = selector.describe([pair])
            else:
                found = seat.pick(selector.batch(seat.wanted(1)), 1)
            self._questions[annotator, avoid] = next(iter(found), None)
        return self._questions[annotator, avoid]

    @single_threaded()
    def batch(self, count: int, annotator: str | None) -> list[Question]:
        seat = self._seat(annotator)
        return seat.pick(self.selector(annotator).batch(seat.wanted(count)), count)

    @single_threaded()
    def choices(
        self, count: int, size: int, annotator: str | None, avoid: frozenset[int]
    ) -> list[Choice]:
        seat, eligible = self._seat(annotator), self._eligible(annotator, avoid)
        wanted = seat.wanted(count)
        found = choices(self.model, self.sample, eligible, self.ids_of, size, wanted)
        return seat.pick(list(islice(found, wanted)), count)

    @property
    def claims(self) -> dict[int, list[str]]:
        # Naming changes no cluster, so it does not end a state.
        log = self._engine.log
        if (length := len(log.events)) not in self._claims:
            self._claims = {length: claims(log.names, self.ids_of)}
        return self._claims[length]

    @property
    def names(self) -> dict[int, str]:
        return {cluster: names[0] for cluster, names in self.claims.items() if names[0]}
