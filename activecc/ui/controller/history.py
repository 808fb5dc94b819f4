"""Everything that was ever answered or moved, and what became of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from activecc._arrays import Pair
from activecc.describe.records import Records
from activecc.io.tables import write_table
from activecc.session import Session
from activecc.session.answers import StandingAnswers
from activecc.session.event_log import steps_of
from activecc.session.events import Answer, Choose, Confirm, Event, Move, Retract, Revise, reaches
from activecc.ui.controller.prompts import WORDS

Said = Answer | Revise | Choose | Move
_GONE = ("undone", "changed", "withdrawn")
_HEADER = (
    *("step", "annotator", "kind", "answer", "status"),
    *("record_a", "record_b", "row_a", "row_b", "other_rows"),
)


@dataclass
class HistoryItem:
    """`number` counts the entries from 1. A change has the `place` of the answer that it changed.

    `status` is kept, confirmed, set aside, partly set aside, don't know, or why it is gone:
    undone, changed or withdrawn.
    """

    number: int
    place: int
    event: Said
    status: str = "undone"

    @property
    def stands(self) -> bool:
        return self.status not in _GONE

    @property
    def kind(self) -> str:
        if isinstance(self.event, Answer):
            return "imported" if self.event.imported else "pair"
        if isinstance(self.event, Move):
            return "merge" if self.event.merge else "move"
        return "choice" if isinstance(self.event, Choose) else "change"


def read_history(session: Session) -> list[HistoryItem]:
    """In the order of the log."""
    events = [event for event in session.events if isinstance(event, Said)]
    entries = {id(event): HistoryItem(n, n, event) for n, event in enumerate(events, 1)}
    fates = _Fates(session)
    on_pair: dict[Pair, list[Answer | Revise]] = defaultdict(list)
    for step in steps_of(session.events):
        if isinstance(step, Revise | Retract):
            earlier = on_pair[step.i, step.j]
            ended = [entries[id(said)] for said in earlier if reaches(step, said)]
            earlier[:] = [said for said in earlier if not reaches(step, said)]
            for entry in ended:
                entry.status = "changed" if isinstance(step, Revise) else "withdrawn"
            if ended and isinstance(step, Revise):
                entries[id(step)].place = ended[0].place
        if isinstance(step, Answer | Revise):
            entries[id(step)].status = fates.of([step])
            on_pair[step.i, step.j].append(step)
        elif isinstance(step, Choose):
            entries[id(step)].status = fates.of(StandingAnswers([step]).answers)
        elif isinstance(step, Move):
            entries[id(step)].status = "kept"
    return list(entries.values())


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
        head = entry.number, entry.event.annotator, entry.kind, answer, entry.status
        return *head, *names, *ends, " ".join(map(str, others))

    write_table(path, _HEADER, map(line, entries))


def _spelled_out(said: Said) -> tuple[str, tuple[int | None, int | None], tuple[int, ...]]:
    """The answer, its two rows, and the others that were refused or moved along."""
    if isinstance(said, Move):
        return WORDS[True], (said.rows[0], said.target), said.rows[1:]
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
