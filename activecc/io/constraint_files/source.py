"""A set together with what else its file says, so that a part of it can be written whole."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from activecc._arrays import Array
from activecc.constraints.constraint_set import ConstraintSet
from activecc.io.tables import Column


@dataclass(frozen=True)
class ConstraintFile:
    """A set and, if it was read from a table of pairs, that table's other columns.

    Attributes
    ----------
    lines : each constraint's row of the table
    annotator_heading : what the table calls its annotators
    """

    constraints: ConstraintSet
    lines: Array | None = None
    others: list[Column] = field(default_factory=list)
    annotator_heading: str = "annotator"

    def cells(self, which: Array) -> dict[str, list[Any]]:
        """The other columns, for the constraints in a mask or at some positions."""
        if self.lines is None:
            return {}
        return {column.name: take(column, self.lines[which]) for column in self.others}


def take(column: Column, rows: Array) -> list[Any]:
    cells = list(column)
    return [cells[row] for row in rows.tolist()]
