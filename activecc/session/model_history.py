"""The model along the log, with the earlier states that make an undo quick."""

from __future__ import annotations

from activecc.annotators.votes import Votes
from activecc.models.protocol import Model, SavedState
from activecc.session.answers import StandingAnswers
from activecc.session.event_log import EventLog, Path, steps_of
from activecc.session.events import Answer, Revise, Undo, is_import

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

    def follow(self, log: EventLog) -> Model:
        """Go back to the last state that still lies on the log's path, and on from there."""
        self._go_back(log)
        path, answers = self.path, None
        while (taken := self._taken) < len(path):
            end = next(n for n in range(taken + 1, len(path) + 1) if _has_state(path, n))
            answers = log.standing if end == len(path) else self._answers_on(answers, taken, end)
            before = self._restored(taken - 1) if _corrects_the_last(path, taken) else self._model
            model = before.updated(answers.votes, imported=is_import(path[taken]))
            self._remember(end, model.saved())
            self._model, self._taken = model, end
        return self._model

    def _go_back(self, log: EventLog) -> None:
        pairs = enumerate(zip(log.path, self.path, strict=False))
        shortest = min(len(log.path), len(self.path))
        shared = next((n for n, (new, old) in pairs if new is not old), shortest)
        self.states = {n: state for n, state in self.states.items() if n <= shared}
        self.path = list(log.path)
        while not self._can_go_on_from(latest := max(self.states)):
            del self.states[latest]
        if latest != self._taken:
            self._taken = -1  # should the work be interrupted
            votes = log.standing.votes if latest == len(self.path) else None
            self._model, self._taken = self._restored(latest, votes), latest

    def _can_go_on_from(self, taken: int) -> bool:
        needs_earlier = _corrects_the_last(self.path, taken) and taken - 1 not in self.states
        return _has_state(self.path, taken) and not needs_earlier

    def _answers(self, taken: int) -> StandingAnswers:
        return StandingAnswers(steps_of(self.path[:taken]), self.n_rows)

    def _answers_on(self, answers: StandingAnswers | None, taken: int, end: int) -> StandingAnswers:
        """Those after `end` entries, from those after `taken` if they are at hand."""
        if answers is None or isinstance(self.path[taken], Undo):
            return self._answers(end)
        for step in steps_of(self.path[taken:end]):
            answers.take(step)
        return answers

    def _restored(self, taken: int, votes: Votes | None = None) -> Model:
        votes = self._answers(taken).votes if votes is None else votes
        return self.first.restored(self.states[taken], votes)

    def _remember(self, taken: int, state: SavedState) -> None:
        self.states[taken] = state
        n_bytes = 1 + sum(array.nbytes for array in state.values())
        self.states = self.thinned(max(_FEWEST_RECENT, _RECENT_BYTES // n_bytes))

    def thinned(self, recent: int = _FEWEST_RECENT) -> dict[int, SavedState]:
        """The `recent` states, then every second, every fourth and so on, as they get older.

        So going back replays only a small part of the way. An import is a long step, and stays.
        """
        latest = max(self.states)
        return {
            n: state
            for n, state in self.states.items()
            if n % (1 << ((latest - n) // recent).bit_length()) == 0 or is_import(self.path[n - 1])
        }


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
