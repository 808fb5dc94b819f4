"""Sub-groups: a session on one group's rows, whose events are among those of the whole."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from activecc._arrays import Array
from activecc.errors import InputError
from activecc.session.checkpoint import Checkpoint
from activecc.session.event_log import EventLog
from activecc.session.events import Group, Shaping, Stored, Undo, Within
from activecc.session.journal import Journal
from activecc.session.relocation import Relocation


class GroupStore:
    """The `Store` of the session on the `rows` of a `cluster`, as these are now.

    When the cluster gains or loses rows, that session's data changes like any other's.
    """

    def __init__(
        self, log: EventLog, journal: Journal | None, cluster: int, rows: Array, n_rows: int
    ) -> None:
        self.journal, self.rows = journal, rows
        self._log, self._cluster = log, cluster
        self._offsets = log.standing.groups.refined[cluster]
        self._outward = Relocation(rows, n_rows)
        self.is_read_only = journal is not None and journal.is_read_only
        self.snapshot_file: Path | None = None
        if journal is not None:
            self.snapshot_file = journal.snapshot_file.with_suffix(f".group-{cluster}.snapshot")
        places = np.full(n_rows, -1)
        places[rows] = np.arange(len(rows))
        inward, known = Relocation(places, len(rows)), dict[int, Any]()
        self._n_seen = len(stored := self._stored())
        renumbered = list(_renumbered(stored, self._offsets))
        self.events = inward.all((event for _, event in renumbered), known)
        self._originals = {id(known[id(e)]): within for within, e in renumbered if id(e) in known}

    def _stored(self) -> list[Within]:
        return [within for within in self._log.within if within.cluster in self._offsets]

    def is_current(self, rows: Array) -> bool:
        has_all = self._offsets == self._log.standing.groups.refined.get(self._cluster)
        return has_all and self._n_seen == len(self._stored()) and np.array_equal(rows, self.rows)

    def append(self, *events: Any) -> None:
        is_over = self._cluster not in self._log.standing.groups.refined
        if is_over and not all(isinstance(event, Checkpoint) for event in events):
            raise InputError(f"Cluster {self._cluster} is no longer refined. Call refine again.")
        stored = list(map(self._as_stored, events))
        if self.journal is not None:
            self.journal.append(*stored)
        for event, within in zip(events, stored, strict=True):
            self._log.apply(within)
            self._originals[id(event)] = within
        self.events += events
        self._n_seen += len(events)

    def _as_stored(self, event: Stored) -> Within:
        if isinstance(event, Undo):
            step = self._originals[id(event.step)]
            return replace(step, event=replace(event, step=step.event))  # type: ignore[arg-type]
        return Within(self._cluster, self._outward.one(event, {}))


def _renumbered(stored: list[Within], offsets: Mapping[int, int]) -> Iterator[tuple[Within, Any]]:
    """After a merge of two refined groups, the sub-groups of the one follow those of the other."""
    raised: dict[int, Any] = {}
    for within in stored:
        event, offset = within.event, offsets[within.cluster]
        if isinstance(event, Checkpoint) and offset:
            continue
        if isinstance(event, Undo):
            event = replace(event, step=raised.get(id(event.step), event.step))
        elif isinstance(event, Shaping) and offset:
            parts = {part.name: getattr(event, part.name) for part in fields(event)}
            changes = {name: _raised(name, value, offset) for name, value in parts.items()}
            event = raised[id(within.event)] = replace(event, **changes)
        yield within, event


def _raised(name: str, value: Any, offset: int) -> Any:
    if name == "empties":
        return tuple(cluster + offset for cluster in value)
    if name == "sources":
        return tuple(_raised("group", group, offset) for group in value)
    return replace(value, id=value.id + offset) if isinstance(value, Group) else value
