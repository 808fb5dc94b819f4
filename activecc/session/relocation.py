"""Events under another numbering of the rows: of changed data, or of one group's rows alone."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

import numpy as np

from activecc._arrays import Array
from activecc.session.answers import StandingAnswers
from activecc.session.checkpoint import Checkpoint
from activecc.session.event_log import steps_of
from activecc.session.events import Answer, Choose, Group, Stored, Undo, Within

_ROW_LISTS = ("rows", "followers", "staying", "apart", "refused")


class Relocation:
    """Row `r` becomes `places[r]`, one of `n_rows`, or is gone if that is −1."""

    def __init__(self, places: Array, n_rows: int) -> None:
        self._places, self._n_rows = places, n_rows
        self._is_identity = np.array_equal(places, np.arange(n_rows))

    def all(self, events: Iterable[Stored], known: dict[int, Any]) -> list[Stored]:
        """Those that still mean something. `known` gains each one, by the id of its original."""
        return [found for event in events if (found := self.one(event, known)) is not None]

    def one(self, event: Any, known: dict[int, Any]) -> Any:
        if (found := self._relocated(event, known)) is not None:
            known[id(event)] = found
        return found

    def _relocated(self, event: Any, known: dict[int, Any]) -> Any:
        if isinstance(event, Checkpoint):
            return event.relocated(self._places, self._n_rows)
        if self._is_identity and not isinstance(event, Within | Undo):
            return event
        if isinstance(event, Within):
            return (inner := self.one(event.event, known)) and Within(event.cluster, inner)
        if isinstance(event, Undo):
            return (step := known.get(id(event.step))) and replace(event, step=step)
        if hasattr(event, "i"):
            i, j = sorted((self._row(event.i), self._row(event.j)))
            return None if i < 0 else replace(event, i=i, j=j)
        if isinstance(event, Choose) and self._row(event.row) < 0:
            return None
        changes = {
            part.name: self._part(part.name, getattr(event, part.name)) for part in fields(event)
        }
        return replace(event, **changes)

    def _part(self, name: str, value: Any) -> Any:
        if name in _ROW_LISTS:
            rows = self._places[list(value)]
            return tuple(rows[rows >= 0].tolist())
        if name in ("row", "chosen", "target"):
            return None if value is None or self._row(value) < 0 else self._row(value)
        if name in ("overrules", "pairs"):
            found = ((*sorted((self._row(i), self._row(j))), about) for i, j, about in value)
            return tuple(statement for statement in found if statement[0] >= 0)
        if name in ("sources", "groups"):
            return tuple(self._part("group", group) for group in value)
        return (
            Group(value.id, self._part("rows", value.rows)) if isinstance(value, Group) else value
        )

    def _row(self, row: int) -> int:
        return int(self._places[row])

    def inherited(self, events: Iterable[Stored], twins: Array) -> list[Answer]:
        """What the answers on rows that are gone imply for the others.

        Such a row's answers pass to its place among the `twins`, if an equal row is still there, or
        else to the first that was called the same.
        """
        if (self._places >= 0).all():
            return []
        steps = steps_of(list(events))
        said = [
            answer
            for answer in StandingAnswers(steps).answers
            if answer.same is not None
            and not answer.overruled
            and answer.via != "move"
            and min(self._row(answer.i), self._row(answer.j)) < 0
        ]
        heirs = np.where(self._places < 0, twins, self._places)
        while pending := [a for a in said if a.same and (heirs[a.i] < 0) != (heirs[a.j] < 0)]:
            for answer in pending:
                ends = [answer.i, answer.j]
                heirs[ends] = np.where(heirs[ends] < 0, heirs[ends].max(), heirs[ends])
        found = (sorted(heirs[[answer.i, answer.j]].tolist()) for answer in said)
        return [replace(a, i=i, j=j) for a, (i, j) in zip(said, found, strict=True) if 0 <= i < j]
