"""The column in which a table of constraints holds its rows' digests.

Its heading is the rule's, so it outlasts any line. A cell, such as k.12.9f3c….40.07be…, repeats
each row's position before its digest. It starts with a letter, so a spreadsheet leaves it as text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np

from activecc._arrays import Array
from activecc._files import PathLike
from activecc.errors import InputError
from activecc.io.constraint_files.finding import Marked, find_rows, stated_positions
from activecc.io.constraint_files.records import DigestRule
from activecc.io.constraint_files.rows import Ends, Place, RowNaming, warn
from activecc.io.constraint_files.source import take
from activecc.io.tables import Column, Table, fold

_KEY = re.compile(r"k(\.[0-9]{1,12}\.[0-9a-f]{16}){1,2}")
_LONGEST_HEADING = 32_000  # a spreadsheet's cell holds little more


def key_column(rows: Array, naming: RowNaming, path: PathLike) -> list[tuple[str, list[str]]]:
    """The heading, and a cell for each line of `rows`. Rows that have ids need no such column."""
    if naming.records is None or naming.ids:
        return []
    if len(heading := naming.records.rule.heading) > _LONGEST_HEADING:
        warn(
            f"{path} cannot name so many columns, so it holds only for these rows in this order. "
            "A .json finds its rows again."
        )
        return []
    lines = zip(
        (rows + naming.one_based).tolist(), naming.records.digests[rows].tolist(), strict=True
    )
    return [(heading, ["k" + "".join(map(".{}.{:016x}".format, *line)) for line in lines])]


def find_key_columns(table: Table) -> list[Column]:
    """Files that were joined may have several."""
    return [
        column
        for column in table.columns
        if DigestRule.of(column.header) or (len(table) and _KEY.fullmatch(fold(column[0])))
    ]


def rows_by_keys(
    keys: Sequence[Column], lines: Array, ends: Ends, naming: RowNaming, place: Place
) -> tuple[Array, Array]:
    """As `find_rows`, for the `ends` that these `lines` of the table state."""
    stated = stated_positions(ends, naming, place)
    marks = (m for key in keys for m in _marks(key, lines, stated + naming.one_based, place))
    return find_rows(keys[0].table.origin, stated, marks, naming, place)


def _marks(column: Column, lines: Array, written: Array, place: Place) -> Iterator[Marked]:
    if (rule := DigestRule.of(column.header)) is None:
        raise InputError(
            f"{column.table.origin}: the heading of column {column.index + 1} was changed or "
            "removed, and it said how to find the rows. Restore it or, if the rows are in the "
            "same order as they were, delete that column."
        )
    mask, digests = np.zeros(written.shape, bool), []
    for number, (cell, rows) in enumerate(zip(take(column, lines), written.tolist(), strict=True)):
        if not (key := fold(cell)):
            continue
        parts = key.split(".") if _KEY.fullmatch(key) else []
        own = dict(zip(map(int, parts[1::2]), parts[2::2], strict=True))
        if own.keys() != set(rows):
            raise InputError(
                f"{place(number)} names other rows than its key in column {column.index + 1} "
                "does. If you changed the rows, empty that cell. If only some columns were "
                "sorted, or the key was edited, restore the file."
            )
        mask[number] = True
        digests += [int(own[row], 16) for row in rows]
    if digests:
        yield Marked(rule, mask, np.array(digests, np.uint64))
