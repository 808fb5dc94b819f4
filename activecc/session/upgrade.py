"""The moves and names of a version 1 or 2 journal, as steps on the clusters that they meant."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from activecc._arrays import Array
from activecc.session.engine import Engine
from activecc.session.events import Answer, Event, Group, Move, Name, Shaping, Undo
from activecc.session.journal import Journal
from activecc.session.journal.legacy import OldMove, OldName
from activecc.session.shaping import Shaper
from activecc.session.state import State

_OLD_NAMES = "old names"


def has_old_events(events: Iterable[Any]) -> bool:
    return any(isinstance(event, OldMove | OldName) and event.rows for event in events)


def upgrade(journal: Journal, engine: Engine) -> None:
    """The `engine` starts from an empty log. Names come last, as they used to follow their rows."""
    events: Sequence[Any] = journal.events
    replaced: dict[int, Any] = {}
    for event in events:
        if isinstance(event, OldName | OldMove):
            is_move = isinstance(event, OldMove) and event.rows
            replaced[id(event)] = _step(event, State(engine)) if is_move else None
            event = replaced[id(event)]
        elif isinstance(event, Undo) and id(event.step) in replaced:
            event = replaced[id(event.step)] and Undo(replaced[id(event.step)], event.annotator)
        if event is not None:
            engine.take(event)
    added: list[Event] = []
    for step in _names(events, engine):
        added.append(step)
        engine.take(step)
    journal.amend(source={_OLD_NAMES: sorted({e.name for e in events if isinstance(e, OldName)})})
    journal.upgrade(replaced, added)


def old_label_rows(journal: Journal | None, classes: Mapping[str, list[int]]) -> dict[int, str]:
    """Known labels used to be imported as constraints, with a name for each class."""
    if journal is None or not (named := classes.keys() & journal.source.get(_OLD_NAMES, ())):
        return {}
    imported = (e for e in journal.events if isinstance(e, Answer) and e.imported)
    linked = {row for answer in imported for row in (answer.i, answer.j)}
    return {row: label for label in named for row in classes[label] if row in linked}


def _step(move: Any, state: State) -> Shaping:
    shaper, rows = Shaper(state, move.annotator), np.unique(move.rows)
    clusters = state.ids_of(rows)
    if move.target is None:
        return shaper.found(rows, move.name)
    target = int(state.ids_of(np.array([move.target]))[0])
    if move.merge and (clusters != target).any():
        return shaper.merge(target, _commonest(clusters[clusters != target]))
    return shaper.place(rows, target)


def _commonest(clusters: Array) -> int:
    return int(np.bincount(clusters).argmax())


def _names(events: Sequence[Any], engine: Engine) -> Iterator[Shaping]:
    """The larger cluster's name went first, and then the later one."""
    undone = {id(event.step) for event in events if isinstance(event, Undo)}
    names: list[OldName] = []
    ended: set[str] = set()
    for event in events:
        if isinstance(event, OldMove) and id(event) not in undone:
            names = [replace(n, size=-1) if n.name == event.yielding else n for n in names]
            ended = (ended | {event.yielding}) - {event.name}
        elif isinstance(event, OldName):
            names = [name for name in names if name.name not in event.replaces] + [event]
            ended |= set(event.replaces)
    for cluster, name in State(engine).names.items():
        if name in ended:
            yield Name(Shaper(State(engine)).group(cluster), "")
    claimed: set[int] = set()
    for old in sorted((name for name in names if name.rows), key=lambda name: name.size)[::-1]:
        state, rows = State(engine), np.array(old.rows)
        cluster = _commonest(state.ids_of(rows))
        if old.size <= 0 and (cluster in claimed or (old.size and cluster in state.names)):
            continue  # it has yielded in a merge, or version 1 has renamed its cluster
        claimed.add(cluster)
        if old.name and cluster not in state.names:
            yield Name(Shaper(state).group(cluster), old.name)
        elif old.name and old.name != state.names[cluster]:
            yield from _set_apart(state, rows, old.name)


def _set_apart(state: State, rows: Array, name: str) -> Iterator[Move]:
    """Rather than lose a name to another, its rows get a group of their own again."""
    if len(free := np.setdiff1d(rows, list(state.groups.fixed))):
        shaper = Shaper(state)
        yield shaper.followed(replace(shaper.found(free[:1], name), apart=()), free[1:])


def without_a_model(events: Iterable[Any]) -> Iterator[Any]:
    """For a journal without its data: each old move joins its rows to one row of their group."""
    home: dict[int, Group] = {}
    replaced: dict[int, Move] = {}
    for event in events:
        if isinstance(event, Undo):
            yield replace(event, step=replaced.get(id(event.step), event.step))
        elif isinstance(event, OldMove):
            first = event.rows[0] if event.target is None else event.target
            fresh = Group(len(replaced), (first,))
            group = fresh if event.target is None else home.get(first, fresh)
            joined = {home[row].id for row in event.rows if event.merge and row in home}
            rows = (*event.rows, *(row for row, own in home.items() if own.id in joined))
            home |= dict.fromkeys((first, *rows), group)
            replaced[id(event)] = Move(rows, group, annotator=event.annotator)
            yield replaced[id(event)]
        elif not isinstance(event, OldName):
            yield event
