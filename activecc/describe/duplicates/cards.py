"""Some things with their rows side by side, for a page."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from activecc._arrays import Array
from activecc.describe.duplicates.things import Things
from activecc.describe.records import shown
from activecc.io.tables import Column

_MOST_COLUMNS, _MOST_ROWS = 8, 10


class Cell(NamedTuple):
    """A cell `differs` if it is filled in, and says something else than the first that is."""

    text: str
    differs: bool


class Line(NamedTuple):
    name: str
    cells: tuple[Cell, ...]
    confidence: float


@dataclass(frozen=True)
class Card:
    """`lines` has the surest of the thing's rows, and then its least sure ones."""

    cluster: int
    name: str
    size: int
    confidence: float
    lines: list[Line]


class Cards:
    """`columns` are those that the lines show."""

    def __init__(self, things: Things) -> None:
        self._things, dataset = things, things.dataset
        fields = dataset.field_table.fields if dataset.field_table else ()
        self._codes = {field.name: field.codes for field in fields}
        self.columns = [c for c in dataset.fields if c.name in self._codes][:_MOST_COLUMNS]
        if dataset.source_column and not dataset.source.parts:
            self.columns.append(dataset.source_column)

    def of(self, some: Array) -> list[Card]:
        return list(map(self._card, some.tolist()))

    def _card(self, thing: int) -> Card:
        things, sure = self._things, self._things.row_confidence
        first, *others = sorted(things.members(thing), key=lambda row: -sure[row])
        rows = [first, *others[1 - _MOST_ROWS :]]
        cells = zip(*(self._cells(column, rows) for column in self.columns), strict=True)
        lines = list(map(Line, things.row_names[rows], cells, sure[rows].tolist()))
        cluster, size = int(things.ids[thing]), int(things.sizes[thing])
        return Card(cluster, things.names.get(cluster, ""), size, things.confidence[thing], lines)

    def _cells(self, column: Column, rows: list[int]) -> list[Cell]:
        codes = self._codes[column.name][rows] if column.name in self._codes else [0] * len(rows)
        first = next(filter(None, codes), 0)
        return [
            Cell(shown(column, row), code not in (0, first))
            for row, code in zip(rows, codes, strict=True)
        ]
