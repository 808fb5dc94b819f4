"""Everything that was ever answered, moved or named, and what became of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from activecc._arrays import Pair
from activecc.describe.records import Records
from activecc.errors import InputError
from activecc.io.tables import write_table
from activecc.session import Session
from activecc.session.answers import StandingAnswers
from activecc.session.event_log import steps_of
from activecc.session.events import (
    Answer,
    Choose,
    Confirm,
    Event,
    Merge,
    Move,
    Name,
    Refine,
    Retract,
    Revise,
    Shaping,
    Undo,
    reaches,
)
from activecc.session.relocation import Relocation
from activecc.ui.controller.prompts import WORDS

Said = Answer | Revise | Choose | Shaping
_SHAPINGS = {Move: "move", Merge: "merge", Name: "name", Refine: "refine"}
_GONE = ("undone", "changed", "withdrawn")
_HEADER = (
    *("step", "annotator", "kind", "answer", "status"),
    *("record_a", "record_b", "row_a", "row_b", "other_rows", "confirmed_by"),
    *("group", "name", "followers", "inside_group"),
)


@dataclass
class HistoryItem:
    """`number` counts the entries from 1. A change has the `place` of the answer that it changed.

    `status` is kept, confirmed, set aside, partly set aside, don't know, or why it is gone:
    undone, changed or withdrawn. `confirmed_by` stays, whatever becomes of the answer.
    `inside` is the refined group in which the step was taken, if any. A merge `joins` if the group
    that it ended had no name, as when a proposed split or topic is declined.
    """

    number: int
    place: int
    event: Said
    status: str = "undone"
    confirmed_by: list[str | None] = field(default_factory=list)
    inside: int | None = None
    joins: bool = False

    @property
    def stands(self) -> bool:
        return self.status not in _GONE

    @property
    def kind(self) -> str:
        if keeps_apart(self.event):
            return "apart"
        if isinstance(self.event, Answer):
            return "imported" if self.event.imported else "pair"
        if isinstance(self.event, Shaping):
            return "join" if self.joins else _SHAPINGS[type(self.event)]
        return "choice" if isinstance(self.event, Choose) else "change"


def read_history(session: Session) -> list[HistoryItem]:
    """In the order of the log."""
    events = [e for e in session.events if isinstance(e, Said) and not _is_blank(e)]
    entries = {id(event): HistoryItem(n, n, event) for n, event in enumerate(events, 1)}
    fates, standing = _Fates(session), {id(step) for step in steps_of(session.events)}
    # The entries that stood at each point of the log, by their pair, or a choice's by its row.
    about: dict[Pair | int, list[HistoryItem]] = defaultdict(list)
    for event in session.events:
        entry = entries.get(id(event))
        if isinstance(event, Undo) and isinstance(event.step, Answer | Revise | Choose):
            earlier = about[_subject(event.step)]
            earlier[:] = [one for one in earlier if one.event is not event.step]
        elif isinstance(event, Confirm) and id(event) in standing:
            _credit(event, [*about[event.i, event.j], *about[event.i], *about[event.j]])
        elif isinstance(event, Revise | Retract | Choose) and id(event) in standing:
            _end(event, entry, about[_subject(event)])
        if entry is not None and not isinstance(entry.event, Shaping):
            about[_subject(entry.event)].append(entry)
        if entry is not None and id(event) in standing:
            is_shaping = isinstance(event, Shaping)
            entry.status = "kept" if is_shaping else fates.of(_pairs(entry.event))
    for merge in _joins(session.events):
        if id(merge) in entries:
            entries[id(merge)].joins = True
    return list(entries.values())


def keeps_apart(step: Event) -> bool:
    """Whether it declines a proposed merge: no other answer is binding from the start."""
    return isinstance(step, Answer) and step.confirmed and step.same is False and not step.imported


def _joins(events: Iterable[Event]) -> Iterator[Merge]:
    """The merges that ended a group which had no name at the time."""
    namings: dict[int, list[Move | Name]] = defaultdict(list)
    for event in events:
        if isinstance(event, Name) or (isinstance(event, Move) and event.name):
            namings[event.group.id].append(event)
        elif isinstance(event, Undo) and isinstance(event.step, Move | Name):
            earlier = namings[event.step.group.id]
            earlier[:] = [step for step in earlier if step is not event.step]
        elif isinstance(event, Merge) and not any(s.name for s in namings[event.absorbed.id][-1:]):
            yield event


def history_inside(session: Session) -> Iterator[HistoryItem]:
    """The steps inside each refined group in turn, with the rows of the whole."""
    for cluster in session.refined:
        try:
            inner = session.refine(cluster)
        except InputError:  # it has too few rows left
            continue
        labels = session.labels()
        outward = Relocation(np.flatnonzero(labels == cluster), len(labels))
        for entry in read_history(inner):
            yield replace(entry, event=outward.one(entry.event, {}), inside=cluster)


def shaped_rows(step: Shaping) -> tuple[int, ...]:
    """The rows that were moved, or some of the group that was absorbed, named or refined."""
    if isinstance(step, Move):
        return step.rows
    return (step.absorbed if isinstance(step, Merge) else step.group).rows


def _is_blank(event: Event) -> bool:
    """A choice's withdrawal, or a step whose rows have all left the data."""
    if isinstance(event, Shaping):
        return not shaped_rows(event)
    return isinstance(event, Choose) and event.corrects and not event.examples


def _subject(step: Answer | Revise | Retract | Choose) -> Pair | int:
    return step.row if isinstance(step, Choose) else (step.i, step.j)


def _pairs(said: Said) -> Sequence[Answer | Revise]:
    if isinstance(said, Choose):
        return StandingAnswers([said]).answers
    return [said] if isinstance(said, Answer | Revise) else []


def _credit(confirm: Confirm, entries: Iterable[HistoryItem]) -> None:
    statement = confirm.i, confirm.j, confirm.same
    for entry in entries:
        if any((a.i, a.j, a.same) == statement for a in _pairs(entry.event)):
            entry.confirmed_by.append(confirm.annotator)


def _end(
    change: Revise | Retract | Choose, own: HistoryItem | None, earlier: list[HistoryItem]
) -> None:
    """Take what a change ends out of `earlier`. A withdrawal has no entry of its `own`."""

    def is_ended(said: Said) -> bool:
        if isinstance(change, Choose):
            return change.corrects and said.annotator == change.annotator
        return isinstance(said, Answer | Revise) and reaches(change, said)

    ended = [entry for entry in earlier if entry.status != "undone" and is_ended(entry.event)]
    earlier[:] = [entry for entry in earlier if not is_ended(entry.event)]
    for entry in ended:
        entry.status = "withdrawn" if own is None else "changed"
    if ended and own is not None:
        own.place = ended[0].place


class _Fates:
    def __init__(self, session: Session) -> None:
        self._status: dict[tuple[int, int, bool | None, str | None], str] = {}
        is_dropped = iter(session.pruned.is_dropped.tolist())
        for a in session.answers:
            held = "confirmed" if a.confirmed else "kept"
            status = WORDS[None] if a.same is None else "set aside" if next(is_dropped) else held
            self._status[a.i, a.j, a.same, a.annotator] = status

    def of(self, pairs: Iterable[Answer | Revise]) -> str:
        """The status of the pairs that one answer stands for."""
        found = {self._status.get((a.i, a.j, a.same, a.annotator)) for a in pairs} - {None}
        if len(found) > 1:
            return "partly set aside" if "set aside" in found else "kept"
        return next(iter(found), None) or "withdrawn"


def write_history(path: Path, entries: Iterable[HistoryItem], records: Records) -> None:
    """A line for each entry. Rows are positions from 0, and records are named as on the page."""

    def line(entry: HistoryItem) -> tuple[object, ...]:
        answer, ends, others = _spelled_out(entry.event)
        names = (None if row is None else records.name(row) for row in ends)
        confirmers = ", ".join(filter(None, dict.fromkeys(entry.confirmed_by)))
        head = entry.number, entry.event.annotator, entry.kind, answer, entry.status
        return (
            *head,
            *names,
            *ends,
            _spaced(others),
            confirmers,
            *_shaped(entry.event),
            entry.inside,
        )

    write_table(path, _HEADER, map(line, entries))


def _spaced(rows: Iterable[int]) -> str:
    return " ".join(map(str, rows))


def _shaped(said: Said) -> tuple[int | None, str, str]:
    """The group that a step is about, the name that it gave, and the rows that followed."""
    if not isinstance(said, Shaping):
        return None, "", ""
    name = said.name if isinstance(said, Move | Name) else ""
    return said.group.id, name, _spaced(said.followers if isinstance(said, Move) else ())


def _spelled_out(said: Said) -> tuple[str, tuple[int | None, int | None], tuple[int, ...]]:
    """The answer, its two rows, and the others that were refused or moved along."""
    if isinstance(said, Name | Refine):
        return "", (said.group.rows[0], None), ()
    if isinstance(said, Move | Merge):
        rows = said.rows if isinstance(said, Move) else said.absorbed.rows[:1]
        return WORDS[True], (rows[0], next(iter(said.group.rows), None)), rows[1:]
    if not isinstance(said, Choose):
        return WORDS[said.same], (said.i, said.j), ()
    if said.skipped:
        return WORDS[None], (said.row, None), ()
    answer = "none of these" if said.chosen is None else WORDS[True]
    return answer, (said.row, said.chosen), said.refused


def reviewed_pairs(events: Sequence[Event]) -> set[Pair]:
    """The pairs whose answer someone has looked at again."""
    steps = steps_of(events)
    return {(step.i, step.j) for step in steps if isinstance(step, Revise | Retract | Confirm)}
