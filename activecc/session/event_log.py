"""A session's events in order, and the one undo."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from activecc.constraints import ConstraintSet
from activecc.io.tables import fold
from activecc.oracles.language_model import is_model
from activecc.session.answers import StandingAnswers
from activecc.session.events import Answer, Event, Move, Name, Step, Undo, is_import

Path = list[Step | Undo]


def steps_of(events: Sequence[Event]) -> list[Step]:
    """The steps among some events that none of them undoes."""
    undone = {id(event.step) for event in events if isinstance(event, Undo)}
    return [e for e in events if not isinstance(e, Undo | Name) and id(e) not in undone]


class EventLog:
    """All `events` on data of `n_rows`, and the `path` that the model takes through them.

    Undoing the last step shortens the path. Undoing one that others have buried is one more
    entry of the path, so that the model need not take all those others again.
    """

    def __init__(self, events: Iterable[Event] = (), n_rows: int | None = None) -> None:
        self.events: list[Event] = []
        self.path: Path = []
        self._n_rows = n_rows
        self._naming: list[Move | Name] = []
        self._standing: StandingAnswers | None = None
        self._annotators: dict[str, None] = {}
        for event in events:
            self.apply(event)

    def apply(self, event: Event) -> None:
        self.events.append(event)
        if not isinstance(event, Name) and event.annotator is not None:
            self._annotators[event.annotator] = None
        if isinstance(event, Move | Name):
            self._naming.append(event)
        if isinstance(event, Undo):
            self.path = self.path[:-1] if self.path[-1] is event.step else [*self.path, event]
            self._naming = [other for other in self._naming if other is not event.step]
            self._standing = None
        elif not isinstance(event, Name):
            self.path.append(event)
            if self._standing is not None:
                self._standing.take(event)

    def known_as(self, annotator: str | None) -> str | None:
        """The spelling that the log has for a name, whatever its case."""
        if annotator is None or annotator in self._annotators:
            return annotator
        return next((name for name in self._annotators if fold(name) == fold(annotator)), annotator)

    def undoable(self, annotator: str | None) -> list[Step]:
        return [s for s in steps_of(self.path) if s.annotator == annotator and not is_import(s)]

    def step_to_undo(self, annotator: str | None) -> Step | None:
        """The annotator's last step, or without a name any person's. Imports and names stay.

        A language model's answers were paid for, so only an undo in its name takes them.
        """
        for step in reversed(steps_of(self.path)):
            is_anyones = annotator is None and not is_model(step.annotator)
            if (step.annotator == annotator or is_anyones) and not is_import(step):
                return step
        return None

    def not_yet_imported(self, given: ConstraintSet, names: list[Name]) -> list[Event]:
        """Events for what the log has never held, so that nothing withdrawn comes back."""
        answers = (event for event in self.events if isinstance(event, Answer))
        held = Counter((a.i, a.j, a.same, a.annotator) for a in answers)
        fresh: list[Event] = []
        spelt = {name: self.known_as(name) for name in set(given.annotators.tolist())}
        for c in given:
            # A version 1 journal holds a file's statements without their annotators.
            key = (c.i, c.j, c.must_link, who := spelt[c.annotator])
            key = key if held[key] > 0 else (c.i, c.j, c.must_link, None)
            held[key] -= 1
            if held[key] < 0:
                fresh.append(Answer(c.i, c.j, c.must_link, c.weight, True, annotator=who))
        used = {event.name for event in self.events if isinstance(event, Name)}
        return [*fresh, *(name for name in names if name.name not in used)]

    @property
    def standing(self) -> StandingAnswers:
        if self._standing is None:
            self._standing = StandingAnswers(steps_of(self.path), self._n_rows)
        return self._standing

    @property
    def names(self) -> list[Name]:
        """The names that were not replaced, oldest first."""
        names: list[Name] = []
        for event in self._naming:
            if isinstance(event, Move) and event.name:
                names.append(Name(event.rows, event.name, len(event.rows)))
            elif isinstance(event, Move) and event.yielding:
                names = [replace(n, size=-1) if n.name == event.yielding else n for n in names]
            elif isinstance(event, Name):
                names = [name for name in names if name.name not in event.replaces]
                names += [event] * bool(event.name or not event.replaces)
        return names
