"""`Session`: the caller owns the loop, and the log of events is the only state."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from activecc._arrays import Array, Matrix, Pair, Seed, blocks, check_count
from activecc._extras import require
from activecc.constraints import Constraint, ConstraintSet
from activecc.constraints.checks import check_annotator
from activecc.constraints.constraint_set import gather_constraints
from activecc.describe.notebook import session_html
from activecc.describe.summary import summary_frame
from activecc.errors import InputError
from activecc.measures.dissimilarity import Metric
from activecc.measures.graphs import resolve_graph
from activecc.models.committee import CommitteeModel, Constants
from activecc.oracles import Oracle
from activecc.predict import Model
from activecc.predict.making import Labelled, make_model
from activecc.pruning import PruneResult
from activecc.selection.obvious import obvious_pairs
from activecc.selection.question import Choice, Question
from activecc.session import takeover
from activecc.session.advice import Advice, advise
from activecc.session.arguments import (
    as_answer,
    as_askable,
    as_labels,
    as_pair,
    as_positions,
    as_rows_to_move,
    examples_of,
)
from activecc.session.autosave import open_autosave
from activecc.session.data import SessionData
from activecc.session.engine import Engine
from activecc.session.event_log import EventLog
from activecc.session.events import (
    Answer,
    Choose,
    Confirm,
    Event,
    Name,
    Retract,
    Revise,
    Step,
    Undo,
)
from activecc.session.frames import with_clusters
from activecc.session.journal import Journal
from activecc.session.names import cluster_named, names_of_labels
from activecc.session.settings import Settings
from activecc.session.shaping import Shaper
from activecc.session.state import State

if TYPE_CHECKING:
    from activecc.ui.widget.widget import SessionWidget

_PREDICTED_CELLS = 1 << 23

Stated = Question | Constraint | Pair


class Session:
    """Asks which rows belong together, and clusters them by the answers.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix
        Rows count by position, from 0.
    n_clusters : int, optional
        A strong hint. Answers that prove it too low are kept, with a warning.
    clusterer : name or object, optional
        By default `CommitteeClustering`. An object needs `fit(X, constraints=...)` or
        `fit(X, ml=..., cl=...)`, and `labels_`.
    strategy : name or object
        An object needs `score(candidates)`: see `Candidates`.
    constraints : ConstraintSet, optional
        What is known already. It is checked and pruned like any answers.
    labels : one class name for each row, optional
        None or NaN where unknown. They count as constraints, and name their clusters.
    path : path, optional
        A journal, which is resumed if it exists. Each answer is on disk before `tell` returns.
        On resuming, arguments left at their defaults take the stored values.
    metric : str or callable
        "euclidean", "cosine" (for embeddings), another of scipy's names, a function of two rows,
        or "precomputed" for a square matrix of distances.
    error_rate : float, optional
        The share of wrong answers, if it is known; 0 turns checks off. By default it is estimated.
    askable : row positions, optional
        The only rows that may be asked about. All rows are clustered.
    random_state : int, optional

    See Also
    --------
    open_session : A session on a file, texts, or a table with gaps and categories.

    Examples
    --------
    Here the true species of iris answer in place of a person.

    >>> from sklearn.metrics import adjusted_rand_score
    >>> from activecc import Session, load_dataset
    >>> X, y = load_dataset("iris")
    >>> session = Session(X, random_state=0)
    >>> for _ in range(30):
    ...     question = session.ask()
    ...     session.tell(question, y[question.i] == y[question.j])
    >>> round(adjusted_rand_score(y, session.labels()), 1)
    1.0
    """

    def __init__(
        self,
        X: Matrix,
        n_clusters: int | None = None,
        *,
        clusterer: Any = None,
        strategy: Any = "default",
        constraints: ConstraintSet | None = None,
        labels: Iterable[Any] | None = None,
        path: str | os.PathLike[str] | Journal | None = None,
        metric: Metric = "euclidean",
        error_rate: float | None = None,
        askable: ArrayLike | None = None,
        random_state: Seed = None,
        _constants: Constants | None = None,
    ) -> None:
        given, (X, metric) = X, resolve_graph(X, metric)
        self._data = data = X if isinstance(X, SessionData) else SessionData(X, given)
        self._n_rows = n_rows = data.X.shape[0]
        known = as_labels(labels, n_rows)
        imported = gather_constraints(n_rows, constraints)
        if known:
            imported += ConstraintSet.from_labels(known)
        # Checked before the journal is made, so that unusable arguments leave no file behind.
        settings = Settings(
            n_clusters,
            clusterer,
            strategy,
            metric,
            error_rate,
            random_state,
            as_askable(askable, n_rows),
        ).checked(data.X)
        if path is not None and not isinstance(path, Journal):
            takeover.take(path)
            path = Journal.open(path, data.X, settings.seeded().stored())
        self._journal = journal = path
        self._current: State | None = None
        self._again: Answer | None = None
        try:
            if journal is not None:
                settings = settings.resumed(journal.settings).checked(data.X).seeded()
                journal.amend(settings.stored())
            settings = settings.seeded()
            data.measure_by(settings.metric)
            self._log = EventLog(journal.events if journal else (), n_rows)
            model = CommitteeModel.start(data.X, **settings.for_model(), constants=_constants)
            self._engine = Engine(model, n_rows, settings, self._log, journal)
            self._record(*self._log.not_yet_imported(imported, names_of_labels(known)))
        except BaseException:
            if journal is not None:
                journal.close()
            raise
        if journal is not None and not journal.is_read_only:
            takeover.offer(journal)

    def _record(self, *events: Event) -> None:
        if self._journal is not None:
            self._journal.append(*events)
        for event in events:
            self._log.apply(event)
            if not isinstance(event, Name):
                self._current = self._again = None

    @property
    def _state(self) -> State:
        if self._current is None:
            self._current = State(self._engine)
        return self._current

    # Asking

    def ask(self, annotator: str | None = None, *, avoid: Iterable[int] = ()) -> Question | None:
        """The next question, the same until something is told. None when nothing is left.

        Each `annotator` gets questions of their own. `avoid` holds rows that others are judging.
        """
        if self._again is not None and self._again.annotator == self.known_as(annotator):
            return self._state.selector().describe([(self._again.i, self._again.j)])[0]
        return self._state.question(self.known_as(annotator), frozenset(avoid))

    def ask_batch(self, n: int, annotator: str | None = None) -> list[Question]:
        """Up to `n` questions that are useful together and can be answered in any order."""
        return self._state.batch(check_count(n, "n"), self.known_as(annotator))

    def ask_choice(
        self, n: int = 5, annotator: str | None = None, *, avoid: Iterable[int] = ()
    ) -> Choice | None:
        """A row, and an example from each of up to `n` clusters. None when nothing is left."""
        found = self._state.choices(
            1, check_count(n, "n"), self.known_as(annotator), frozenset(avoid)
        )
        return next(iter(found), None)

    def ask_choices(self, count: int, n: int = 5, annotator: str | None = None) -> list[Choice]:
        """Up to `count` choices that are useful together."""
        count, n = check_count(count, "count"), check_count(n, "n")
        return self._state.choices(count, n, self.known_as(annotator), frozenset())

    def candidates(self, n: int = 10) -> list[Question]:
        """The `n` best choices for the next question, best first."""
        first, others = self.ask(), self._state.selector().best(check_count(n, "n"))
        if first is None:
            return []
        return [first, *(q for q in others if (q.i, q.j) != (first.i, first.j))][:n]

    def review(self, n: int = 10) -> list[Question]:
        """Up to `n` answers held, most suspect first, to `confirm`, `revise` or `retract`."""
        state = self._state
        suspicion = state.pruned.suspicion + state.pruned.is_dropped
        settled = {(a.i, a.j) for a in state.standing.answers if a.confirmed}
        order = np.argsort(-suspicion, kind="stable")
        ranked = dict.fromkeys((i, j) for i, j in state.stated.pairs[order].tolist())
        pairs = [pair for pair in ranked if pair not in settled][: check_count(n, "n")]
        return state.selector().describe(pairs) if pairs else []

    # Answering

    def tell(
        self, question: Question | Pair, answer: bool | None, annotator: str | None = None
    ) -> None:
        """Record an answer: True same, False different, None don't know.

        An answer that contradicts earlier ones is accepted; the least likely of them is set aside.
        """
        i, j = as_pair(question, self._n_rows)
        self._record(Answer(i, j, as_answer(answer), annotator=self.known_as(annotator)))

    def choose(self, choice: Choice, example: int | None, annotator: str | None = None) -> None:
        """Record that the row belongs with `example`, or with none of the choice's examples.

        Any row will do as the example. Those that were offered before it count as refused.
        """
        offered = examples_of(choice, self._n_rows)
        if example is not None:
            as_pair((choice.row, example), self._n_rows)
            example = int(example)
        refused = offered[: offered.index(example)] if example in offered else offered
        self._record(Choose(int(choice.row), example, refused, False, self.known_as(annotator)))

    def skip(self, choice: Choice, annotator: str | None = None) -> None:
        """Record a don't-know for a choice."""
        first = examples_of(choice, self._n_rows)[:1]
        self._record(Choose(int(choice.row), None, first, True, self.known_as(annotator)))

    def run(self, oracle: Oracle, budget: int) -> Self:
        """Put up to `budget` more questions to a function `(i, j)`, or an object with `query`."""
        query: Any = getattr(oracle, "query", oracle)
        if not callable(query):
            raise InputError("An oracle is a function of (i, j), or an object with a query method.")
        annotator = getattr(oracle, "annotator", None)
        for _ in range(check_count(budget, "budget", least=0)):
            if (question := self.ask(annotator)) is None:
                break
            self.tell(question, query(question.i, question.j), annotator)
        return self

    # Correcting

    def undo(self, annotator: str | None = None, *, step: Step | None = None) -> Step | None:
        """Take back the last step, or that annotator's last, and return it. Imports stay.

        With a `step`, take back that one if it is among the annotator's `undoable`, or else none.
        """
        annotator = self.known_as(annotator)
        if step is None:
            step = self._log.step_to_undo(annotator)
        elif not any(step is own for own in self._log.undoable(annotator)):
            return None
        if step is not None:
            self._record(Undo(step, annotator))
            if isinstance(step, Answer) and (step.i, step.j) not in self._log.standing.asked:
                self._again = step
        return step

    def undoable(self, annotator: str | None = None) -> list[Step]:
        """The annotator's own steps that stand, the latest last. Without a name, the unnamed."""
        return self._log.undoable(self.known_as(annotator))

    def revise(self, pair: Stated, answer: bool | None, annotator: str | None = None) -> None:
        """Replace the annotator's own answers on a pair, or else the unnamed and imported ones.

        Other people's answers stay, unless the call has no `annotator` and finds nothing else to
        change. A language model's answers change only in its own name.
        """
        change = Revise(*as_pair(pair, self._n_rows), as_answer(answer), self.known_as(annotator))
        self._record(self._log.standing.narrowed(change))

    def retract(self, pair: Stated, same: bool | None = None, annotator: str | None = None) -> None:
        """Withdraw the answers that `revise` would replace, or only those that say `same`."""
        change = Retract(*as_pair(pair, self._n_rows), as_answer(same), self.known_as(annotator))
        self._record(self._log.standing.narrowed(change))

    def revise_choice(self, row: int, example: int | None, annotator: str | None = None) -> None:
        """Replace the annotator's choices for a row: with `example`, or with none of those seen."""
        earlier, annotator = self._choices_for(row, annotator), self.known_as(annotator)
        seen = tuple(dict.fromkeys(other for choice in earlier for other in choice.examples))
        if example is not None:
            as_pair((row, example), self._n_rows)
            example, seen = int(example), ()
        self._record(Choose(int(row), example, seen, False, annotator, corrects=True))

    def retract_choice(self, row: int, annotator: str | None = None) -> None:
        """Withdraw the annotator's choices for a row."""
        self._choices_for(row, annotator)
        self._record(Choose(int(row), None, (), False, self.known_as(annotator), corrects=True))

    def _choices_for(self, row: int, annotator: str | None) -> list[Choose]:
        if not (found := self._log.standing.choices_for(row, self.known_as(annotator))):
            by = "" if annotator is None else f" by {annotator}"
            raise InputError(f"There is no choice{by} for row {row}.")
        return found

    def changeable(self, pair: Stated, annotator: str | None = None) -> list[Answer]:
        """The answers on a pair that are this annotator's to `revise` or `retract`."""
        i, j = as_pair(pair, self._n_rows)
        return self._log.standing.changeable(i, j, self.known_as(annotator))

    def confirm(self, pair: Stated, annotator: str | None = None) -> None:
        """Make the last answer on a pair binding: it yields only to other confirmed ones."""
        i, j = as_pair(pair, self._n_rows)
        if not (said := self._log.standing.on_pair(i, j)):
            raise InputError(f"There is no answer on the pair {(i, j)}.")
        if not (sides := [answer.same for answer in said if answer.same is not None]):
            raise InputError("A don't-know cannot be confirmed. Revise it.")
        # A dropped Constraint names its own side of a pair that has opposite answers.
        same = getattr(pair, "must_link", sides[-1])
        self._record(Confirm(i, j, bool(same), self.known_as(annotator)))

    # Shaping and naming the clusters

    def place(self, rows: ArrayLike, cluster: int | str, annotator: str | None = None) -> int:
        """Move rows to the cluster with that id or name, and return its id. They stay there.

        A new name founds a cluster.
        """
        moved = as_rows_to_move(rows, self._n_rows)
        self._record(Shaper(self._state, self.known_as(annotator)).place(moved, cluster))
        return int(self.labels(moved[:1])[0])

    def separate(self, rows: ArrayLike, annotator: str | None = None) -> int:
        """Take rows out of their cluster, together, and return their new cluster's id."""
        moved = as_rows_to_move(rows, self._n_rows)
        self._record(Shaper(self._state, self.known_as(annotator)).separate(moved))
        return int(self.labels(moved[:1])[0])

    def merge(self, a: int, b: int, annotator: str | None = None) -> int:
        """Make two clusters one, and return its id. The larger one's name wins."""
        self._record(move := Shaper(self._state, self.known_as(annotator)).merge(a, b))
        return int(self.labels(move.rows[:1])[0])

    def propose_split(self, cluster: int) -> Array:
        """The rows that would leave a cluster if it were two, for `separate`. There may be none."""
        return Shaper(self._state).propose_split(cluster)

    def name_cluster(self, cluster: int, name: str) -> None:
        """Name a cluster, or clear its name with "". The name follows most of its rows.

        A name that another cluster has is refused, in whatever case it is written.
        """
        self._record(*Shaper(self._state).name(cluster, str(name).strip()))

    def cluster_named(self, name: str) -> int | None:
        """The id of the cluster with this name, in whatever case it is written."""
        return cluster_named(self.names, name)

    @property
    def names(self) -> dict[int, str]:
        """The clusters that have a name, by id."""
        return self._state.names

    @property
    def absorbed_names(self) -> dict[str, str]:
        """Each name whose cluster has merged with a larger one, and the name that won."""
        return {
            name: winner
            for winner, *others in self._state.claims.values()
            for name in others
            if winner and name not in ("", winner)
        }

    # What was said

    def known_as(self, annotator: str | None) -> str | None:
        """The spelling under which the session knows a person. Letter case does not matter."""
        return self._log.known_as(check_annotator(annotator))

    @property
    def answers(self) -> list[Answer]:
        """Every answer that stands, in order: don't-knows, imported and pruned ones too."""
        return list(self._log.standing.answers)

    @property
    def events(self) -> Sequence[Event]:
        """The whole log, with what was changed or undone since. Its events are internal."""
        return self._log.events

    @property
    def n_questions(self) -> int:
        """How many questions the answers that stand have cost."""
        return self._log.standing.n_questions

    @property
    def constraints(self) -> ConstraintSet:
        """The answers given, pruned ones too, and nothing inferred."""
        return self._state.stated

    @property
    def pruned(self) -> PruneResult:
        """Which of `constraints` are kept and which are set aside for now, with the reasons."""
        return self._state.pruned

    @property
    def error_rate(self) -> float:
        """The share of wrong answers, as stated, or as the mean of the `annotators`' rates."""
        stated = self._engine.settings.error_rate
        return self.pruned.error_rate if stated is None else stated

    @property
    def annotators(self) -> pd.DataFrame:
        """By name, the worst first: `answers`, and the rates `false_same` and `false_different`."""
        return self.pruned.annotators

    # Results

    def labels(self, rows: ArrayLike | None = None) -> Array:
        """The cluster id of every row, or of some. Ids last as far as merges and splits allow."""
        return self._placed(rows)[0].copy()

    def confidence(self, rows: ArrayLike | None = None) -> Array:
        """The chance that each row is placed right."""
        return self._placed(rows)[1].copy()

    def _placed(self, rows: ArrayLike | None) -> tuple[Array, Array]:
        state = self._state
        return state.placed if rows is None else state.place(as_positions(rows, self._n_rows))

    def advice(self) -> Advice:
        """How much more answers would still change, and whether to stop."""
        return advise(self._state, exhausted=self.ask() is None)

    def to_frame(self) -> pd.DataFrame:
        """The data on its own index, with `cluster`, `confidence` and `cluster_name`.

        A new column is numbered if the data has one of its name.
        """
        return with_clusters(self._data.frame(), self.labels(), self.confidence(), self.names)

    def summary(self) -> pd.DataFrame:
        """A line for each cluster: its name, size, confidence, description and typical rows."""
        return summary_frame(self, self._data.describer)

    def obvious_pairs(self, count: int) -> dict[Pair, bool]:
        """Up to `count` pairs that the features leave little doubt of, to test an annotator by."""
        return obvious_pairs(self._state.model, check_count(count, "count"))

    def predict(self, X: Any, threshold: float = 0) -> Array:
        """The cluster id of each new row, given in the form that the session's data had.

        With a `threshold` above 0, a row unlike any group gets −1, as from `model()`.
        """
        if threshold:
            return self.model().predict(X, threshold)
        state, X = self._state, self._data.features_of(X)
        ids = state.partition.ids
        parts = blocks(X.shape[0], len(ids), _PREDICTED_CELLS)
        return ids[np.concatenate([state.predict_proba(X[part]).argmax(axis=1) for part in parts])]

    def predict_proba(self, X: Any) -> Array:
        """Each new row's probability for each cluster, with the id as the column."""
        found, ids = self._state.predict_proba(self._data.features_of(X)), self._state.partition.ids
        by_id = np.zeros((len(found), ids.max() + 1))
        by_id[:, ids] = found
        return by_id

    def model(self) -> Model:
        """What has been learned, to `save` and to place new rows without the session."""
        state, data = self._state, self._data
        labelled = Labelled(data.X, *state.placed, state.stated.pairs.ravel(), state.names)
        return make_model(labelled, state.predictor, data.dataset, data.given)

    def widget(
        self,
        records: Any = None,
        *,
        annotator: str | None = None,
        choices: bool = False,
        autosave: bool = True,
    ) -> SessionWidget:
        """Answer questions, and name groups, inside Jupyter. It needs the `notebook` extra.

        Parameters
        ----------
        records : DataFrame or list of texts, optional
            What to show of each row, in place of the data: the texts behind an embedding, say.
        annotator : str, optional
            Who is answering.
        choices : bool
            Start with "which of these groups?", and not with pairs.
        autosave : bool
            Call `autosave`, so that running the cell again loses no answer.
        """
        require("anywidget", "notebook")
        from activecc.ui.widget.widget import open_widget  # the one import from a layer above

        return open_widget(self, self._data.to_show(records), annotator, choices, autosave)

    # The journal

    @property
    def journal(self) -> Journal | None:
        """The open journal, if the session keeps one. Its members are internal."""
        return self._journal

    def autosave(self) -> None:
        """Keep a journal in the working folder from now on, unless the session has one.

        It is named after the data. If it exists, the session goes on from the answers in it.
        """
        if self._journal is None:
            journal = open_autosave(self._data, self._engine.settings.stored(), self._log.events)
            self._journal, self._log = journal, EventLog(journal.events, self._n_rows)
            self._engine = self._engine.along(self._log, journal)
            self._current = self._again = None

    def close(self) -> None:
        """Release the journal, if there is one."""
        if self._journal is not None:
            try:
                self._engine.save(at_once=True)
            finally:
                self._journal.close()

    def __enter__(self) -> Self:
        """Inside `with`, the session is plainly still in use, and keeps its journal."""
        if self._journal is not None:
            takeover.keep(self._journal)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Session: {self._n_rows} rows, {len(self._log.standing.answers)} answers>"

    def _repr_html_(self) -> str:
        return session_html(self, self.summary(), self._data.dataset)
