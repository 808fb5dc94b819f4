"""Events as JSON records, and back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields
from typing import Any, get_args

from activecc.io.journal_file import JsonObject
from activecc.io.row_keys import RowKeys, RowName
from activecc.session.events import (
    Answer,
    Choose,
    Confirm,
    Event,
    Move,
    Name,
    Reach,
    Retract,
    Revise,
    Step,
    Undo,
)


def _reach(stored: Any) -> Any:
    if stored not in get_args(Reach):
        raise ValueError(f"{stored!r} is not a reach")
    return stored


_KINDS: dict[str, Any] = {
    kind.__name__.lower(): kind
    for kind in (Answer, Revise, Retract, Confirm, Choose, Move, Name, Undo)
}
_ROW_FIELDS = {"i", "j", "row", "chosen", "refused", "rows", "target", "apart"}
_READERS: dict[str, Callable[[Any], Any]] = {
    "weight": float,
    "size": int,
    "name": str,
    "yielding": str,
    "reach": _reach,
    "annotator": str,
    "replaces": lambda names: tuple(map(str, names)),
    **dict.fromkeys(("imported", "confirmed", "skipped", "corrects", "merge"), bool),
}

# From a stored row and its digest to the row's position now, or None if it is gone or changed.
Locate = Callable[[RowName, str | None], int | None]


def encode(event: Event, keys: RowKeys | None) -> JsonObject:
    """All of an event's rows go in one list, so that they are found again in one way."""
    rows, roles = _rows(event)
    record: JsonObject = {"event": type(event).__name__.lower()} | ({"rows": rows} if rows else {})
    for field in fields(event):
        value = getattr(event, field.name)
        is_plain = field.name not in _ROW_FIELDS and field.name != "step"
        if is_plain and (field.default is MISSING or value != field.default):
            record[field.name] = value
    if rows and keys is not None and keys.ids is not None:
        record["rows"] = [keys.ids[row] for row in rows]
        record["digests"] = [keys.digest(row) for row in rows]
    return record | roles


def _rows(event: Event) -> tuple[list[int], JsonObject]:
    if isinstance(event, Undo | Name):
        return list(getattr(event, "rows", ())), {}
    if isinstance(event, Choose):
        chosen = [] if event.chosen is None else [event.chosen]
        return [event.row, *chosen, *event.refused], {"chosen": bool(chosen)}
    if isinstance(event, Move):
        target = [] if event.target is None else [event.target]
        roles = {"moved": len(event.rows), "target": bool(target)}
        return [*event.rows, *target, *event.apart], roles
    return [int(event.i), int(event.j)], {}


def decode(record: JsonObject, locate: Locate, steps: Mapping[int, Step]) -> Event | None:
    """The event, or None if it means nothing without rows that are no longer in the data.

    An undo names one of the `steps` by its number.
    Raises KeyError, TypeError or ValueError on a malformed record.
    """
    if (kind := _KINDS.get(record["event"])) is None:
        raise ValueError(f"{record['event']!r} is not an event")
    known = {field.name for field in fields(kind)}
    details = {
        name: read(record[name])
        for name, read in _READERS.items()
        if name in known and record.get(name) is not None
    }
    if kind is Undo:
        step = steps.get(record.get("of", 0))
        return step and Undo(step, **details)
    digests = record.get("digests", [None] * len(record["rows"]))
    rows = [locate(*row) for row in zip(record["rows"], digests, strict=True)]
    if kind is Name:
        return Name(_found(rows), **details) if _found(rows) else None
    if kind is Move:
        return _move(rows, int(record["moved"]), bool(record["target"]), details)
    if kind is Choose:
        return _choice(rows, bool(record["chosen"]), details)
    if None in rows:
        return None
    i, j = sorted(_found(rows))
    if i == j:
        raise ValueError("a row is paired with itself")
    same = record.get("same") if kind is Retract else record["same"]
    if not isinstance(same, bool | None):
        raise ValueError('"same" must be true, false or null')
    return kind(i, j, bool(same) if kind is Confirm else same, **details)


def _found(rows: list[int | None]) -> tuple[int, ...]:
    return tuple(row for row in rows if row is not None)


def _move(rows: list[int | None], moved: int, has_target: bool, details: JsonObject) -> Move | None:
    if not _found(rows[:moved]):
        return None
    target = next(iter(rows[moved : moved + has_target]), None)
    return Move(_found(rows[:moved]), target, _found(rows[moved + has_target :]), **details)


def _choice(rows: list[int | None], has_chosen: bool, details: JsonObject) -> Choose | None:
    row, *others = rows
    if row is None:
        return None
    if row in others:
        raise ValueError("a row is paired with itself")
    chosen = next(iter(others[:has_chosen]), None)
    return Choose(row, chosen, _found(others[has_chosen:]), **details)
