"""A partly filled column of labels: equal labels are must-linked, others cannot-linked."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from activecc._files import PathLike
from activecc.constraints.constraint_set import ConstraintSet
from activecc.errors import InputError
from activecc.io.constraint_files.annotators import read_annotators
from activecc.io.constraint_files.keys import find_key_columns, key_column, rows_by_keys
from activecc.io.constraint_files.pairs import find_sides
from activecc.io.constraint_files.rows import RowNaming, warn
from activecc.io.constraint_files.spellings import SPELLINGS, spelling
from activecc.io.tables import Column, Table, fold, write_table
from activecc.io.tables.cells import id_text, is_gap

LABEL_NAMES = ("label", "labels", "class", "cluster", "group", "category", "target", "y")


def find_label_column(table: Table, annotator: Column | None) -> Column | None:
    """The labels of a file that has nothing else, or only row names beside them."""
    taken = [annotator, *find_key_columns(table)]
    columns = [column for column in table.columns if column not in taken]
    if len(columns) == 1:
        return columns[0]
    column = next((c for c in columns if c.name.casefold() in LABEL_NAMES), None)
    if column is None or len(columns) == 2:
        return column
    if len(columns) > 3 and find_sides([other for other in columns if other is not column]):
        return None
    could_be_relations = all(spelling(cell) in ("", *SPELLINGS) for cell in column.sample(200))
    return column if not could_be_relations and (table.get("row") or table.get("id")) else None


def read_labels(
    table: Table,
    column: Column,
    naming: RowNaming,
    unknown: Sequence[Any],
    annotator: Column | None = None,
) -> ConstraintSet:
    """Where several people label the same rows, each one's labels give a set of their own."""
    by_annotator = _labels_by_annotator(table, column, naming, unknown, annotator)
    parts = [{row: (own[row], name) for row in own} for name, own in by_annotator.items()]
    joined = {row: said for part in parts for row, said in part.items()}
    is_shared_out = len(joined) == sum(map(len, parts))
    nothing = ConstraintSet(n_rows=naming.n_rows)
    return sum(map(_spanning, [joined] if is_shared_out else parts), nothing)


def label_names(
    table: Table, column: Column, naming: RowNaming, unknown: Sequence[Any]
) -> list[str | None]:
    """Each row's label, as it is first spelt."""
    labels = _labels_by_annotator(table, column, naming, unknown, None).get(None, {})
    return [labels.get(row) for row in range(naming.n_rows or max(labels, default=-1) + 1)]


def _labels_by_annotator(
    table: Table,
    column: Column,
    naming: RowNaming,
    unknown: Sequence[Any],
    annotator: Column | None,
) -> dict[str | None, dict[int, str]]:
    blanks = {fold(id_text(value)) for value in unknown}
    texts = [id_text(cell) for cell in column]
    if "-1" in texts and "-1" not in blanks:
        warn(
            f"{table.origin}: -1 counts as a label. If it means unknown, "
            "pass --unknown=-1 (unknown=-1 in Python)."
        )
    rows = _rows_of(table, [c for c in table.columns if c not in (column, annotator)], naming)
    names = [None] * len(rows) if annotator is None else read_annotators(annotator)
    spelt: dict[str, str] = {}
    found: dict[str | None, dict[int, str]] = defaultdict(dict)
    for number, (row, text, name) in enumerate(zip(rows, texts, names, strict=True)):
        key = fold(text)
        if row < 0 or key in blanks or (is_gap(key) and key != "none"):
            continue
        label = spelt.setdefault(key, text)
        if found[name].setdefault(row, label) != label:
            raise InputError(f"{table.place(number)} gives a row a second label. Keep one.")
    return found


def _spanning(said: dict[int, tuple[str, str | None]]) -> ConstraintSet:
    """From each row's label and annotator. A constraint is credited to its later row's."""
    rows = np.array(sorted(said), np.int64)
    found = ConstraintSet.from_labels([said[row][0] for row in rows.tolist()])
    names = [said[row][1] for row in rows[found.pairs[:, 1]].tolist()]
    return ConstraintSet.from_pairs(rows[found.pairs], found.must_link, annotators=names)


def _rows_of(table: Table, others: list[Column], naming: RowNaming) -> list[int]:
    """The row of the data that each line labels, or −1 if that is gone."""
    if (keys := find_key_columns(table)) and (stated := table.get("row")):
        if naming.records is None:
            return naming.by_position([list(stated)], table.place)[:, 0].tolist()
        lines = np.arange(len(table))
        return rows_by_keys(keys, lines, [list(stated)], naming, table.place)[0][:, 0].tolist()
    if naming.ids is not None:
        for other in sorted(others, key=lambda c: "id" not in c.name.casefold()):
            found = naming.look_up([list(other)])[:, 0]
            if (
                other.name != "row"
                and (found >= 0).mean() > 0.5
                and (len(others) == 1 or len(set(found)) > len(found) / 2)
            ):
                return naming.by_id([list(other)], table.place)[:, 0].tolist()
    if 1 <= len(others) <= 2 and re.fullmatch("row|i|index|position|", fold(others[0].header)):
        return naming.by_position([list(others[0])], table.place)[:, 0].tolist()
    if naming.ids is None and len(others) == 1 and fold(others[0].header) == "id":
        warn(f"{table.origin}: labels go to the rows in their order. --id-column matches the ids.")
    rows = list(range(len(table)))
    is_complete = naming.n_rows in (None, len(table))
    if not others and table.lines is not None and naming.n_rows != len(table):
        # Alone on its line, an empty label is an empty line, and those at the end may be missing.
        rows = (table.lines - table.header_line - 1).tolist()
        is_complete = naming.n_rows is None or rows[-1] < naming.n_rows
    if not is_complete:
        raise InputError(
            f"{table.origin} has labels for {rows[-1] + 1:,} rows, and the data has "
            f"{naming.n_rows:,}. Give each row a line, or match them with --id-column."
        )
    return rows


def write_labels(
    constraints: ConstraintSet, path: PathLike, naming: RowNaming, n_rows: int
) -> None:
    groups = constraints.groups()
    label_of = {row: label for label, rows in enumerate(groups) for row in rows}
    apart = {frozenset((label_of[i], label_of[j])) for i, j in constraints.cl}
    if constraints.conflicts(limit=1) or len(apart) < len(groups) * (len(groups) - 1) // 2:
        raise InputError(
            "Labels say that all groups differ, and hold no contradiction. This set is not "
            "like that, so labels would change its meaning. Write a table of pairs."
        )
    names = naming.ids or range(naming.one_based, n_rows + naming.one_based)
    columns: dict[str, Iterable[Any]] = {"id" if naming.ids else "row": names}
    columns["label"] = map(label_of.get, range(n_rows))
    columns |= key_column(np.arange(n_rows)[:, None], naming, path)
    write_table(path, list(columns), zip(*columns.values(), strict=True))
