"""Pointing at one step of the log, and saying what an undo has taken back."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from activecc._text import count, printable
from activecc.session import Session
from activecc.session.events import (
    Answer,
    Choose,
    Confirm,
    EndCheck,
    Merge,
    Move,
    Name,
    Refine,
    Retract,
    Revise,
    SpotCheck,
    Step,
)
from activecc.ui.controller.history import keeps_apart
from activecc.ui.controller.prompts import WORDS

_CHANGES = {Revise: "change", Retract: "withdrawal", Confirm: "confirmation"}


def own_step(session: Session, annotator: str | None, number: int) -> Step | None:
    """The event at this place in the log, if it is the annotator's to undo."""
    event = session.events[number] if 0 <= number < len(session.events) else None
    return next((step for step in session.undoable(annotator) if step is event), None)


def step_since(session: Session, annotator: str | None, start: int) -> int | None:
    """The place of the annotator's last step among the events from `start` on, if there is one."""
    numbers = reversed(range(start, len(session.events)))
    return next((n for n in numbers if own_step(session, annotator, n) is not None), None)


def taken_back(step: Step, name: Callable[[int], str], names: Mapping[int, str]) -> str:
    """`name` gives a record's name, and `names` are the groups' after the undo."""
    if keeps_apart(step):
        return "Took back keeping the two groups apart."
    if isinstance(step, Answer):
        return f"Took back “{WORDS[step.same]}”."
    if isinstance(step, Choose):
        correction = f"{'change' if step.examples else 'withdrawal'} of the " * step.corrects
        return f"Took back the {correction}choice for {name(step.row)}."
    if isinstance(step, Move):
        return f"Took back the move of {count(len(step.rows), 'row')}."
    if isinstance(step, Merge) and step.absorbed.id not in names:
        # This is also how a declined split or topic is logged.
        kept = step.group.id
        group = f"“{printable(names[kept])}”" if kept in names else f"group {kept}"
        return f"Took back the rows that joined {group}."
    if isinstance(step, Merge):
        return "Took back the merge."
    if isinstance(step, Name):
        return (
            f"Took back the name “{printable(step.name)}”."
            if step.name
            else "Took back the removal of the name."
        )
    if isinstance(step, SpotCheck | EndCheck):
        return f"Took back the {'end of the ' * isinstance(step, EndCheck)}spot check."
    if isinstance(step, Refine):
        return "Took back the sub-groups."
    return f"Took back the {_CHANGES[type(step)]} for {name(step.i)} and {name(step.j)}."
