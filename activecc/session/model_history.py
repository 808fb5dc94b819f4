"""The model along the log, with the earlier states that make an undo quick."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from activecc._arrays import Array
from activecc.models.protocol import Model, Outline, Regroups, SavedState
from activecc.session.answers import StandingAnswers
from activecc.session.checkpoint import Checkpoint
from activecc.session.event_log import EventLog, Path, start_of, steps_of
from activecc.session.events import Answer, Merge, Move, Revise, Shaping, Step, is_import

_RECENT_BYTES = 50_000_000
_FEWEST_RECENT = 16


class ModelHistory:
    """Follows a log's path. Whichever way it gets there, one path gives one model.

    Attributes
    ----------
    states : the model's, by the number of the path's entries that it had taken
    """

    def __init__(self, first: Model, n_rows: int) -> None:
        self.n_rows = n_rows
        self.first = self._model = first
        self.path: Path = []
        self.states: dict[int, SavedState] = {0: first.saved()}
        self._taken = 0
        self._strangers: tuple[Path, Sequence[Array]] | None = None

    def follow(self, log: EventLog) -> Model:
        """Go back to the last state that still lies on the log's path, and on from there."""
        self._go_back(log)
        for end, model in self._steps(log, self._model, self._taken, len(self.path)):
            self._remember(end, model.saved())
            self._model, self._taken = model, end
        return self._model

    def earlier(self, log: EventLog, n_entries: int) -> Model:
        """The model after the first entries of the path, which must have been followed."""
        taken = max(n for n in self.states if n <= n_entries and self._can_go_on_from(n))
        model = self._restored(log, taken)
        return [(taken, model), *self._steps(log, model, taken, n_entries)][-1][1]

    def lag(self, log: EventLog) -> int:
        """How many entries `follow` has yet to take."""
        return len(log.path) - max(min(self._shared(log), max(self.states)), start_of(log.path))

    def _steps(
        self, log: EventLog, model: Model, taken: int, last: int
    ) -> Iterator[tuple[int, Model]]:
        path, start, answers = self.path, start_of(self.path), None
        earlier: Model | None = None
        while taken < last:
            end = max(start, next(n for n in range(taken + 1, last + 1) if _has_state(path, n)))
            if end == len(path):
                answers = log.standing
            elif answers is None or not isinstance(path[taken], Step):
                answers = log.standing_after(end)
            else:
                for step in steps_of(path[taken:end]):
                    answers.take(step)
            if end > start and _corrects_the_last(path, taken):
                before = earlier or self._restored(log, taken - 1)
            else:
                before = self.first if end == start else model
            earlier, model = model, self._updated(log, before, path[taken:end], answers)
            yield (taken := end), model

    def _updated(
        self, log: EventLog, model: Model, entries: Path, answers: StandingAnswers
    ) -> Model:
        last, votes, groups = entries[-1], answers.tally.heard, answers.groups
        if isinstance(last, Checkpoint) and len(last.outline.rows):
            outline = self._with_topics(log, last, answers)
            model = _regrouping(model).resumed(votes, outline, last.ids_of, groups.n_added)
        elif is_import(last) or not isinstance(last, Shaping):
            model = model.updated(votes, imported=isinstance(last, Checkpoint) or is_import(last))
        if isinstance(last, Shaping):
            return _regrouping(model).regrouped(votes, groups.decisions(last), _moved(last))
        if isinstance(last, Checkpoint) or any(isinstance(entry, Move) for entry in entries):
            return _regrouping(model).regrouped(votes, groups.decisions(), {})
        return model

    def strangers(self, log: EventLog) -> Sequence[Array]:
        """The new rows that fit no group at the path's last checkpoint, in sets of like ones."""
        if not (start := start_of(log.path)):
            return []
        path, checkpoint = log.path[:start], log.path[start - 1]
        assert isinstance(checkpoint, Checkpoint)
        if self._strangers is None or self._strangers[0] != path:
            votes = log.standing_after(start).tally.heard
            self._strangers = path, _regrouping(self.first).strangers(votes, checkpoint.is_new)
        return self._strangers[1]

    def _with_topics(
        self, log: EventLog, checkpoint: Checkpoint, answers: StandingAnswers
    ) -> Outline:
        """Each set of several strangers starts as a cluster of its own."""
        old = checkpoint.outline
        topics = [rows for rows in self.strangers(log) if len(rows) > 1]
        if not topics:
            return old
        rows, topic = np.concatenate(topics), np.arange(len(topics)).repeat(list(map(len, topics)))
        first_id = max([checkpoint.shown()[1].max(), *answers.groups.reserved]) + 1
        return Outline(
            np.r_[old.rows, rows],
            np.r_[old.ids, first_id + topic],
            np.r_[old.groups, old.groups.max() + 1 + topic],
            np.r_[old.is_anchor, np.isin(rows, [some[0] for some in topics])],
            np.r_[old.is_answered, np.zeros(len(rows), bool)],
        )

    def _shared(self, log: EventLog) -> int:
        pairs = enumerate(zip(log.path, self.path, strict=False))
        shortest = min(len(log.path), len(self.path))
        return next((n for n, (new, old) in pairs if new is not old), shortest)

    def _go_back(self, log: EventLog) -> None:
        shared = self._shared(log)
        self.states = {n: state for n, state in self.states.items() if n <= shared}
        self.path = list(log.path)
        while not self._can_go_on_from(latest := max(self.states)):
            del self.states[latest]
        if latest != self._taken:
            self._taken = -1  # should the work be interrupted
            self._model, self._taken = self._restored(log, latest), latest

    def _can_go_on_from(self, taken: int) -> bool:
        needs_earlier = _corrects_the_last(self.path, taken) and taken - 1 not in self.states
        return _has_state(self.path, taken) and not needs_earlier

    def _restored(self, log: EventLog, taken: int) -> Model:
        if not taken:
            return self.first
        answers = log.standing if taken == len(log.path) else log.standing_after(taken)
        return self.first.restored(self.states[taken], answers.tally.heard)

    def _remember(self, taken: int, state: SavedState) -> None:
        self.states[taken] = state
        n_bytes = 1 + sum(array.nbytes for array in state.values())
        self.states = self.thinned(max(_FEWEST_RECENT, _RECENT_BYTES // n_bytes))

    def thinned(self, recent: int = _FEWEST_RECENT) -> dict[int, SavedState]:
        """The `recent` states, then every second, every fourth and so on, as they get older.

        So going back replays only a small part of the way. An import is a long step, and stays,
        and so does a checkpoint.
        """
        latest, start = max(self.states), start_of(self.path)
        return {
            n: state
            for n, state in self.states.items()
            if n % (1 << ((latest - n) // recent).bit_length()) == 0
            or is_import(self.path[n - 1])
            or n == start
        }


def _regrouping(model: Model) -> Regroups:
    assert isinstance(model, Regroups)
    return model


def _moved(step: Shaping) -> dict[int, Array]:
    """An imported move's rows are left to its constraints."""
    if isinstance(step, Merge):
        return {step.group.id: np.array([*step.group.rows, *step.absorbed.rows], np.intp)}
    if isinstance(step, Move) and not step.imported:
        return {step.group.id: np.array([*step.rows, *step.followers], np.intp)}
    return {}


def _has_state(path: Path, taken: int) -> bool:
    """Whether there is a model after that many entries: a run of imports is one step."""
    return taken in (0, len(path)) or not all(map(is_import, path[taken - 1 : taken + 1]))


def _corrects_the_last(path: Path, taken: int) -> bool:
    """Such a revision starts from the state before the slip, so that no trace of it stays."""
    if not 0 < taken < len(path):
        return False
    new, last = path[taken], path[taken - 1]
    if not (isinstance(new, Revise) and isinstance(last, Answer)):
        return False
    return not last.imported and (new.i, new.j) == (last.i, last.j)
