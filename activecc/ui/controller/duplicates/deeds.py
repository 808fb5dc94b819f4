"""Moves and merges in words about rows, since a thing has no name or number that a person knows."""

from __future__ import annotations

from typing import NamedTuple

from activecc._text import count, printable
from activecc.session.events import Merge, Move, Name, Shaping
from activecc.ui.controller.history import shaped_rows


class Deed(NamedTuple):
    """`a` and `b` are rows that show it. `undone` has a place for the name of each."""

    done: str
    a: int
    b: int
    same: bool
    undone: str


def deed_of(step: Shaping) -> Deed:
    rows = shaped_rows(step)
    first, others = rows[0], [row for row in step.group.rows if row not in rows]
    if isinstance(step, Move) and step.founds and step.apart:
        done = f"{len(rows):,} taken out" if rows[1:] else "taken out"
        whom = f"the {len(rows):,} rows" if rows[1:] else "{a}"
        return Deed(done, first, step.apart[0], False, f"Put {whom} back with {{b}}.")
    if isinstance(step, Move | Merge) and others:
        return Deed("joined", first, others[0], True, "Took back the join of {a} and {b}.")
    if isinstance(step, Name) or (isinstance(step, Move) and step.founds):
        done = f"named “{printable(step.name)}”" if step.name else "unnamed"
        return Deed(done, first, rows[-1], True, "Took back the naming of {a}.")
    size = count(len(rows), "row")
    return Deed(
        f"{size} confirmed", first, rows[-1], True, f"Took back the confirmation of {size}."
    )
