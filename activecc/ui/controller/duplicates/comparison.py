"""Two records that may be one thing: what differs, and what each column says of a match."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from activecc._text import printable
from activecc.describe.records import shown
from activecc.features.dataset import Dataset
from activecc.io.tables import Column, fold
from activecc.io.tables.linked import LinkedTable
from activecc.models.fields import Evidence, FieldTable
from activecc.ui.controller.duplicates.differences import (
    DIFFERS,
    FAINT,
    SHARED,
    Graded,
    differences,
    share_differing,
)

_MOST_COLUMNS, _KEPT_CELLS = 500, 20_000
_LONG, _MOSTLY = 80, 0.6  # characters, and a share of them
_CLOSE = 0.25  # the share of two cells' letters that may differ
# In log odds: where each word for a weight begins, and the weight that fills a bar.
_STRENGTHS, _FULL = (0.3, 1.5, 4.0), 6.0


@dataclass(frozen=True)
class Reason:
    """How far a column speaks for a match: `strength` goes from −3 to 3, and `share` to ±1."""

    words: str
    strength: int
    share: float

    @classmethod
    def of(cls, evidence: Evidence) -> Reason:
        weight = float(evidence.weight)
        steps = bisect(_STRENGTHS, abs(weight))
        side, sign = ("against", -1) if weight < 0 else ("for", 1)
        words = ("says little", f"slightly {side}", side, f"strongly {side}")[steps]
        return cls(words, sign * steps, round(sign * min(1, abs(weight) / _FULL), 2))


@dataclass(frozen=True)
class Compared:
    """One column of both records. `verdict` is equal, similar, different, or missing in one."""

    name: str
    a: Graded
    b: Graded
    verdict: str
    reason: Reason | None = None


class RecordComparer:
    """`columns` are in the table's order, but those that the model compares come first."""

    def __init__(self, dataset: Dataset, table: FieldTable) -> None:
        self._fields = {field.name: field for field in table.fields}
        self.text = lru_cache(_KEPT_CELLS)(shown)  # a large table is slow to read out of order
        own = {column for column in dataset.fields if column is not dataset.source_column}
        if isinstance(linked := dataset.table, LinkedTable):
            own = {column for column in own if not linked.is_joined(column)}
        columns = (column for column in dataset.shown if column in own)
        self.columns = sorted(columns, key=lambda c: not self.is_compared(c))[:_MOST_COLUMNS]

    def is_compared(self, column: Column) -> bool:
        return column.name in self._fields

    def __call__(self, i: int, j: int, evidence: Sequence[Evidence] = ()) -> list[Compared]:
        """The columns in which either has a value, and then what the model says of none of them."""
        reasons, lines = {one.column: Reason.of(one) for one in evidence}, []
        for column in self.columns:
            reason = reasons.pop(column.name, None)
            a, b = self._marked(column, i, j), self._marked(column, j, i)
            if not (a or b):
                continue
            verdict = "missing" if not (a and b) else "equal"
            if self._differ(column, i, j):
                is_for = reason is not None and reason.strength > 0  # as a name within a longer one
                verdict = "similar" if is_for or share_differing(a, b) <= _CLOSE else "different"
            lines.append(Compared(printable(column.name), _calm(a), _calm(b), verdict, reason))
        others = ((name, reason) for name, reason in reasons.items() if reason.strength)
        return lines + [Compared(printable(name), [], [], "", reason) for name, reason in others]

    def cell(self, column: Column, row: int, other: int) -> Graded:
        """With what the other row's cell lacks marked."""
        return _calm(self._marked(column, row, other))

    def _marked(self, column: Column, row: int, other: int) -> Graded:
        field, text = self._fields.get(column.name), self.text(column, row)
        if not self._differ(column, row, other):
            return [(text, SHARED)] if text else []
        if field is not None and field.kind == "number":  # whose digits mean nothing one by one
            return [(text, DIFFERS)]
        return differences(text, self.text(column, other))

    def _differ(self, column: Column, i: int, j: int) -> bool:
        """A gap differs from nothing, and 1998.0 does not differ from 1998."""
        field, a, b = self._fields.get(column.name), self.text(column, i), self.text(column, j)
        if field is not None and field.codes[i] == field.codes[j] != 0:
            return False
        return bool(a and b) and fold(a) != fold(b)


def _calm(pieces: Graded) -> Graded:
    """Marks on most of a long text would point to nothing, so there the shared words stand out."""
    if sum(len(text) for text, _ in pieces) <= _LONG or share_differing(pieces) <= _MOSTLY:
        return pieces
    return [(text, FAINT if grade == DIFFERS else grade) for text, grade in pieces]
