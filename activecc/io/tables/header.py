"""Where the column names are, among the first rows of a sheet or a text table."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from activecc.io.tables.cells import fold, is_gap
from activecc.io.tables.delimited import NumberedRow
from activecc.io.tables.numbers import looks_numeric
from activecc.io.tables.table import TableOptions

_MOST_TITLE_ROWS = 30
_PROFILED_COLUMNS = 200
_PROSE_WORDS = 3


@dataclass(frozen=True)
class HeaderLayout:
    """Positions among the first rows: of the header, if there is one, and of the first record."""

    header: int | None
    first_record: int


class _Profile:
    """What one column's cells are like below the top."""

    def __init__(self, cells: list[str]) -> None:
        self.values = [cell for cell in cells if not is_gap(cell)]
        self.is_numeric = self._mostly(map(looks_numeric, self.values))
        self.is_prose = self._mostly(len(v.split()) >= _PROSE_WORDS for v in self.values)
        self.is_coded = self._mostly(bool(re.search(r"\d", value)) for value in self.values)

    def _mostly(self, flags: Iterable[bool]) -> bool:
        return sum(flags) > 0.6 * len(self.values)

    def vote(self, cell: str) -> int:
        """Above 0 if the cell is like the column's values, below 0 if it is like a name."""
        if is_gap(cell) or not self.values:
            return 0
        if self.is_numeric:
            return 1 if looks_numeric(cell) else -2
        if cell in self.values:
            return 1
        is_only_question = cell.endswith("?") and not any("?" in value for value in self.values)
        if is_only_question:
            return -1
        if self.is_prose:
            return 1 if len(cell.split()) > _PROSE_WORDS else -1
        if self.is_coded:
            return 1 if _shape(cell) in map(_shape, self.values) else -1
        return -1 if len(set(self.values)) < len(self.values) / 3 else 0


def find_layout(head: list[NumberedRow], options: TableOptions) -> HeaderLayout:
    """Tell titles, column names and units from records. `head` has no empty rows."""
    width = min(max(len(cells) for _, cells in head), _PROFILED_COLUMNS)
    rows = [[*map(fold, cells[:width]), *[""] * (width - len(cells))] for _, cells in head]
    top = _count_titles(rows, [line for line, _ in head])
    if options.header is False:
        return HeaderLayout(None, 0 if any(map(_has_number, rows[:top])) else top)
    profiles = [_Profile(list(cells)) for cells in zip(*rows[top + 1 :], strict=True)]
    expected = {fold(name) for name in options.expected_names if not name.isdigit()}
    for position in range(min(top + 2, len(rows))):
        if expected.intersection(rows[position]) and position >= top:
            return _with_units(rows, position)
    if not (options.header or _is_header(rows[top], profiles)):
        titles = next((n for n in range(top) if _has_number(rows[n])), top)
        if titles and titles == top and _filled(rows[top - 1]) > 1 and not options.terse:
            return HeaderLayout(top - 1, top)  # a header that leaves most columns unnamed
        return HeaderLayout(None, titles)
    if top + 2 < len(rows) and _is_second_header(rows[top], rows[top + 1], rows[top + 2 :]):
        top += 1
    return _with_units(rows, top)


def _count_titles(rows: list[list[str]], lines: list[int]) -> int:
    """How many rows come before the first that spans the table."""
    lower = rows[len(rows) // 2 :]
    used = [n for n, cells in enumerate(zip(*lower, strict=True)) if any(cells)]
    typical = sorted(map(_filled, lower))[len(lower) // 2]
    for position, row in enumerate(rows[: min(_MOST_TITLE_ROWS, len(rows) - 1)]):
        spanned = sum(bool(row[n]) for n in used)
        is_indexed = not row[used[0]] and spanned == len(used) - 1
        is_comment = row[0].startswith("# ") or (row[0].endswith(":") and spanned <= 2)
        if is_comment and _filled(rows[position + 1]) and not _has_number(rows[position + 1][:1]):
            continue
        if is_indexed or spanned > 0.75 * typical or (spanned > 2 and spanned > 0.5 * typical):
            return _after_details(rows, lines, position) if len(used) <= 2 else position
    return 0


def _after_details(rows: list[list[str]], lines: list[int], position: int) -> int:
    """In a narrow table, export details are as wide as records. An empty line ends them."""
    for below in range(position + 1, min(position + 8, len(rows) - 2)):
        if lines[below] > lines[below - 1] + 1:
            profiles = [_Profile(list(cells)) for cells in zip(*rows[below + 1 :], strict=True)]
            votes = [p.vote(cell) for p, cell in zip(profiles, rows[below], strict=True)]
            needed = 1 if len(votes) == 1 and profiles[0].is_prose and below == 1 else 2
            is_named = all(rows[below][:2]) and (
                len(votes) > 1 or (needed == 1 and " " not in rows[below][0])
            )
            if is_named and max(votes) <= 0 and -sum(votes) >= needed:
                return below
    return position


def _is_header(row: list[str], profiles: list[_Profile]) -> bool:
    if not profiles:
        return not _has_number(row)
    if _is_numbered(row, profiles):
        return True
    votes = [profile.vote(cell) for profile, cell in zip(profiles, row, strict=True)]
    return sum(votes) <= 0 or (-2 in votes and len(set(row)) == len(row))


def _is_numbered(row: list[str], profiles: list[_Profile]) -> bool:
    """Names such as 0, 1, 2 or years: even steps, unlike the values below them."""
    numeric = [(cell, p) for cell, p in zip(row, profiles, strict=True) if p.is_numeric and cell]
    if len(numeric) < 2 or not all(cell.isdecimal() for cell, _ in numeric):
        return False
    numbers = [int(cell) for cell, _ in numeric]
    steps = {after - before for before, after in pairwise(numbers)}
    if len(steps) > 1 or min(steps) <= 0:
        return False
    over_decimals = all(not all(map(str.isdecimal, p.values)) for _, p in numeric)
    is_counted = steps == {1} and numbers[0] == 0
    are_years = numbers[0] >= 1900 and numbers[-1] <= 2100
    is_long = len(numbers) >= (4 if is_counted else 6) or (is_counted and not row[0])
    is_unlike = not any(cell in p.values for cell, p in numeric)
    return is_long or ((is_counted or are_years) and is_unlike and (over_decimals or are_years))


def _is_second_header(upper: list[str], lower: list[str], body: list[list[str]]) -> bool:
    """Group names above the column names repeat, or leave gaps."""
    profiles = [_Profile(list(cells)) for cells in zip(*body, strict=True)]
    is_richer = len(set(lower) - {""}) > len(set(upper) - {""})
    votes = [profile.vote(cell) for profile, cell in zip(profiles, lower, strict=True)]
    return is_richer and max(votes) <= 0 and sum(votes) < 0


def _with_units(rows: list[list[str]], header: int) -> HeaderLayout:
    """The layout under this header, past a row of units if one follows it."""
    if len(rows) < header + 4:
        return HeaderLayout(header, header + 1)
    profiles = [_Profile(list(cells)) for cells in zip(*rows[header + 2 :], strict=True)]
    cells = list(zip(rows[header + 1], profiles, strict=True))
    over_numbers = [cell for cell, p in cells if p.is_numeric and not is_gap(cell)]
    elsewhere = [cell for cell, p in cells if not p.is_numeric and not is_gap(cell)]
    is_units = (
        bool(over_numbers)
        and not _has_number(over_numbers)
        and max(map(len, over_numbers)) <= 16
        and all(cell[0] in "([" for cell in elsewhere)
    )
    is_rule = len(cells) > 1 and all(re.fullmatch(r"[-–—=:]*", cell) for cell, _ in cells)
    return HeaderLayout(header, header + 1 + (is_units or is_rule))


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _has_number(row: list[str]) -> bool:
    return any(map(looks_numeric, row))


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", cell)
