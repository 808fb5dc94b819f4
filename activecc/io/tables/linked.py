"""Two tables as one: the rows of the first and then those of the second. No cell is copied."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

from activecc.io.tables.cells import cell_text, fold, is_gap
from activecc.io.tables.looks import GENERAL, SheetFormats
from activecc.io.tables.table import Cells, Column, Table, unused_name

# What stands before an id or a position, to say which of two files the row is in.
SIDES = ("A:", "B:")

# The columns of each table that hold one thing. Several are joined by spaces, and none is a gap.
Match = tuple[tuple[Column, ...], tuple[Column, ...]]


class LinkedTable(Table):
    """It has a column for each match, then the tables' other columns, and last each row's file.

    A column of the first table keeps its name. `get` also knows a column by its name in the second,
    and finds each table's own cells under a name such as "B:price", whatever was matched.

    Attributes
    ----------
    tables : the two, as they were read
    made_of : by each column but the last, the columns of the two tables that it holds
    """

    def __init__(self, tables: Sequence[Table], matches: Sequence[Match], files: Sequence[str]):
        first, second = self.tables = tuple(tables)
        own: list[Match] = [((c,), ()) for c in first.columns] + [
            ((), (c,)) for c in second.columns
        ]
        shown = _laid_out(own, matches)
        taken: set[str] = set()
        names = [unused_name(_name(match, shown), taken) for match in shown]
        names.append(unused_name("source", taken))
        self._views = [
            _view(table, names, [*(m[side] for m in shown), file, *(m[side] for m in own)])
            for side, (table, file) in enumerate(zip(tables, files, strict=True))
        ]
        storage = _Stacked(*(view.storage for view in self._views))  # type: ignore[arg-type]
        super().__init__(f"{first.origin} with {second.origin}", names, storage)
        self.made_of = dict(zip(self.columns, shown, strict=False))
        keys = [SIDES[not a] + (a or b)[0].name for a, b in own]
        self._own = {fold(k): Column(k, k, self, n) for n, k in enumerate(keys, len(names))}
        self.from_spreadsheet = first.from_spreadsheet or second.from_spreadsheet
        self.looks = _Looks(self._views) if first.looks or second.looks else None

    def side(self, row: int) -> tuple[int, int]:
        """Which table a row is from, 0 or 1, and its position there."""
        return (0, row) if row < len(self.tables[0]) else (1, row - len(self.tables[0]))

    def place(self, row: int) -> str:
        side, row = self.side(row)
        return self.tables[side].place(row)

    def get(self, name: str) -> Column | None:
        if found := self._own.get(fold(name)) or super().get(name):
            return found
        own = (self.tables[1].get(name),)
        return next((column for column, match in self.made_of.items() if match[1] == own), None)

    def find(self, name: str, option: str) -> Column:
        """Never a table's own cells, but the column that shows them."""
        column = super().find(name, option)
        return next((c for c in self.made_of if self.own_names(c) == [column.name]), None) or next(
            (c for c in self.made_of if column.name in self.own_names(c)), column
        )

    def own_names(self, column: Column) -> list[str]:
        """The names under which `get` finds the cells that a column is made of."""
        sides = zip(SIDES, self.made_of.get(column, ((), ())), strict=True)
        return [side + own.name for side, columns in sides for own in columns]

    def is_joined(self, column: Column) -> bool:
        """Whether its cells are also in another column, joined with others."""
        own = set(self.own_names(column))
        return bool(own) and any(own < set(self.own_names(other)) for other in self.made_of)

    def pieces(self, column: Column) -> list[Column]:
        return [view.columns[column.index] for view in self._views]


def pieces_of(column: Column) -> list[Column]:
    """A column's cells in each of its files, which know how that file was written."""
    return column.table.pieces(column) if isinstance(column.table, LinkedTable) else [column]


def joined_column(table: Table, name: str, columns: Sequence[Column]) -> Column:
    """These columns of a table as one. Without any, it has only gaps."""
    return _view(table, [name], [tuple(columns)]).columns[0]


def _laid_out(own: list[Match], matches: Sequence[Match]) -> list[Match]:
    """Each match in the place of its first column. A column that is joined also stays by itself."""
    shown: list[Match] = []
    for a, b in own:
        (column,) = a or b
        match = next((m for m in matches if column in m[0] + m[1]), None)
        shown += [match] if match and match not in shown else []
        shown += [(a, b)] if match is None or (column,) not in match else []
    return shown


def _name(match: Match, shown: list[Match]) -> str:
    others = {fold(c.name) for m in shown if m != match for c in (m[0] or m[1])}
    names = [" + ".join(c.name for c in side) for side in sorted(filter(None, match), key=len)]
    is_joined = max(map(len, match)) > 1
    return names[-1] if is_joined and fold(names[0]) in others else names[0]


def _view(table: Table, names: list[str], parts: list[tuple[Column, ...] | str]) -> Table:
    view = copy(table)
    vars(view).pop("_by_name", None)
    view.decimal_mark, view.storage = table.decimal_mark, _Rearranged(table.storage.starts, parts)
    view.columns = [Column(name, name, view, index) for index, name in enumerate(names)]
    whole = {n: p[0].index for n, p in enumerate(parts) if isinstance(p, tuple) and len(p) == 1}
    view.looks = table.looks and table.looks.rearranged(whole)
    return view


class _Rearranged:
    """Each column is some columns of another storage, or one text in every row."""

    def __init__(self, starts: list[int], parts: list[tuple[Column, ...] | str]) -> None:
        self.starts, self.width, self._parts = starts, len(parts), parts
        self._latest: dict[int, tuple[int, Cells]] = {}  # by column, for reading cell by cell

    def cells(self, block: int, column: int) -> Cells:
        part = self._parts[column]
        if isinstance(part, str) or not part:
            return [part or None] * (self.starts[block + 1] - self.starts[block])
        chunks = [one.table.storage.cells(block, one.index) for one in part]
        if len(chunks) == 1:
            return chunks[0]
        if (latest := self._latest.get(column)) is None or latest[0] != block:
            latest = self._latest[column] = block, [*map(joined, zip(*chunks, strict=True))]
        return latest[1]


def joined(cells: Sequence[object]) -> str:
    texts = (cell_text(cell).strip() for cell in cells if not is_gap(cell))
    return " ".join(t.removesuffix(".0") if t[:-2].isdigit() else t for t in texts)


@dataclass
class _Stacked:
    first: _Rearranged
    second: _Rearranged

    def __post_init__(self) -> None:
        *above, n_above = self.first.starts
        self.starts = above + [n_above + start for start in self.second.starts]
        self.width = self.first.width

    def cells(self, block: int, column: int) -> Cells:
        below = block - (len(self.first.starts) - 1)
        return self.first.cells(block, column) if below < 0 else self.second.cells(below, column)


class _Looks(SheetFormats):
    """The number formats of the sheets among the tables, such as a postcode's five digits."""

    def __init__(self, views: list[Table]) -> None:
        super().__init__()
        self._views = views

    def format(self, line: int, column: int) -> str:
        first, second = self._views
        view, row = (first, line - 1) if line <= len(first) else (second, line - 1 - len(first))
        return view.looks.format(view.row_number(row), column) if view.looks else GENERAL
