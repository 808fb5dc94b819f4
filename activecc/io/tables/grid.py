"""From the rows of a sheet or a text file to a table: no titles, empty rows or totals."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from activecc._limits import MAX_TABLE_COLUMNS, check_limit
from activecc._text import count, shorten
from activecc.errors import InputError
from activecc.io.tables.cells import cell_text, fold, is_blank
from activecc.io.tables.delimited import NumberedRow
from activecc.io.tables.header import find_layout
from activecc.io.tables.numbers import looks_numeric
from activecc.io.tables.table import SpooledStorage, Table, TableOptions, block_rows
from activecc.io.tables.totals import TOTAL_LABEL, skip_totals

_HEAD_ROWS = 100
_FOOT_ROWS = 4
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totaal|totale|average|mean|合计):?")


def build_table(
    rows: Iterable[NumberedRow],
    origin: str,
    options: TableOptions,
    on_block: Callable[[], None] = lambda: None,
    counted_fields: bool = True,
    total_lines: Collection[int] = (),
) -> Table:
    """Store the records. With `counted_fields`, a row of another length is suspect."""
    filled = (row for row in rows if not all(map(is_blank, row[1])))
    head = list(islice(filled, _HEAD_ROWS))
    if not head:
        raise InputError(f"{origin} is empty.")
    check_limit(len(head[-1][1]), MAX_TABLE_COLUMNS, "columns", "Save the numbers as .npy.")
    layout = find_layout(head, options)
    notes = [
        f"Skipped line {line} above the records: {_quote(cells)}."
        for position, (line, cells) in enumerate(head[: layout.first_record])
        if position != layout.header
    ]
    body = head[layout.first_record :]
    header_line, names = (0, []) if layout.header is None else head[layout.header]
    if counted_fields:
        lengths = [len(cells) for _, cells in body]
        width = len(names) or max(lengths, key=lengths.count)
        if names and len(body) > 1 and all(_used(cells) == width + 1 for _, cells in body):
            names, width = _with_row_names(names, body, origin, header_line), width + 1
    else:
        width = max(len(cells) for _, cells in [(0, names), *body])
    usual = {fold(cell) for _, cells in body[:-_FOOT_ROWS] for cell in cells[:3]}
    records: Iterator[NumberedRow] = chain(body, filled)
    if options.skip_totals is not False:
        records = _without_footer(records, width, usual, notes)
    storage, lines = _store(records, names, width, origin, counted_fields, notes, on_block)
    header = [cell_text(name) for name in names] + [""] * (width - len(names))
    table = Table(origin, header if names else width, storage, np.asarray(lines))
    table.columns = [
        column
        for column in table.columns
        if header[column.index].strip() or not all(map(is_blank, column))
    ]
    if not names and options.header is None and not options.terse:
        notes.append("The first line looks like a record, not like names. If not, pass --header.")
    if names and options.header is None and not options.terse and all(map(looks_numeric, names)):
        notes.append("The first line is taken for column names. If it is not, pass --no-header.")
    table.header_line, table.notes = header_line, notes
    if options.skip_totals and options.edition > 1:
        skip_totals(table, total_lines)
    return table


def _with_row_names(names: list[Any], body: list[NumberedRow], origin: str, line: int) -> list[Any]:
    """R writes no name for its first column, the row names."""
    if len({cells[0] for _, cells in body}) < len(body):
        raise InputError(
            f"{origin}, line {line} names {count(len(names), 'column')}, but the rows below have "
            "one more. Add the missing name, or set the separator with --delimiter."
        )
    return ["", *names]


def _store(
    records: Iterator[NumberedRow],
    names: list[Any],
    width: int,
    origin: str,
    counted_fields: bool,
    notes: list[str],
    on_block: Callable[[], None],
) -> tuple[SpooledStorage, array[int]]:
    storage, lines = SpooledStorage(), array("q")
    short: list[tuple[int, int]] = []
    ends_blank = 0
    may_repeat = len(names) > 1 and not any(map(looks_numeric, names))
    while batch := list(islice(records, block_rows(width))):
        block = []
        for line, cells in batch:
            if may_repeat and cells == names:
                notes.append(f"Skipped line {line}, which repeats the column names.")
                continue
            if len(cells) != width:
                if _used(cells) > width:
                    raise _ragged(origin, line, _used(cells), width)
                if (
                    len(cells) < width
                    and len(short) < 2
                    and not TOTAL_LABEL.fullmatch(str(cells[0]))
                ):
                    short.append((line, len(cells)))
                cells = cells[:width] + [""] * (width - len(cells))
            ends_blank += cells[-1] == ""
            block.append(cells)
            lines.append(line)
        if block:
            storage.add(list(zip(*block, strict=True)))
            on_block()
    if short and counted_fields:
        # Some programs leave out empty fields at the end, but then not in one row alone.
        if ends_blank == 1:
            raise _ragged(origin, *short[0], width)
        notes.append(f"Short rows, such as line {short[0][0]}, are taken to end in empty cells.")
    return storage, lines


def _without_footer(
    rows: Iterator[NumberedRow], width: int, usual: set[str], notes: list[str]
) -> Iterator[NumberedRow]:
    """Leave out totals and remarks at the end, unless they start as `usual` records do."""
    last: list[NumberedRow] = []
    for row in rows:
        last.append(row)
        if len(last) > _FOOT_ROWS:
            yield last.pop(0)
    while len(last) > 1 and _is_footer(last, width, usual):
        line, cells = last.pop()
        notes.append(f"Skipped line {line} below the records: {_quote(cells)}.")
    yield from last


def _is_footer(last: list[NumberedRow], width: int, usual: set[str]) -> bool:
    cells = [cell for cell in last[-1][1] if not is_blank(cell)]
    if looks_numeric(cells[0]) or fold(cells[0]) in usual:
        return False
    if len(cells) > 1:
        return bool(_TOTAL.fullmatch(fold(cells[0]))) and all(map(looks_numeric, cells[1:]))
    is_set_off = any(last[n][0] > last[n - 1][0] + 1 for n in range(1, len(last)))
    return width > 2 and is_set_off and " " in fold(cells[0]) and _used(last[-1][1]) == 1


def _used(cells: list[Any]) -> int:
    return next((n for n in range(len(cells), 0, -1) if not is_blank(cells[n - 1])), 0)


def _ragged(origin: str, line: int, found: int, width: int) -> InputError:
    cure = "Put quotes around a value that holds the separator" if found > width else "Complete it"
    return InputError(
        f"{origin}, line {line} has {count(found, 'field')} where the other lines have {width}. "
        f"{cure}, or delete the line."
    )


def _quote(cells: list[Any]) -> str:
    return repr(shorten(" ".join(map(cell_text, cells)), 50))
