"""One constraint a line: `i j 1|-1`, or a table with a header."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np

from activecc._arrays import Array
from activecc._files import PathLike, replacing
from activecc._text import count, listing
from activecc.constraints.constraint_set import ConstraintSet
from activecc.errors import InputError
from activecc.io.constraint_files.annotators import heading, read_annotators
from activecc.io.constraint_files.keys import find_key_columns, key_column, rows_by_keys
from activecc.io.constraint_files.rows import Ends, Place, RowNaming, warn
from activecc.io.constraint_files.source import ConstraintFile, take
from activecc.io.constraint_files.spellings import SPELLINGS, spelling
from activecc.io.tables import Column, Table, cell_text, write_table
from activecc.io.tables.cells import is_blank
from activecc.io.tables.numbers import parse_numbers
from activecc.io.tables.table import unused_name

BY_POSITION = ["row_a", "row_b"]
BY_ID = ["id_a", "id_b"]

_RELATION_NAMES = re.compile(
    "relation(ship)?|(constraint|link)?(type|kind)?|answer|label|is(same|match)|mustlink|same|"
    "ml|match|sign|y|value|decision"
)
_INVERTED_NAMES = re.compile("cannotlink|cl|(is)?different")
_WEIGHT_NAMES = re.compile("weights?|w|confidence|proba?|probability|strength")
_SIDES = ("a b", "1 2", "i j", "0 1", "u v", "x y", "left right", "first second", "from to")
_SIDES_TOO = ("source target", "src dst", "l r")


def read_pairs(
    table: Table, naming: RowNaming, format: str | None, annotator: Column | None
) -> ConstraintFile:
    keys = find_key_columns(table)
    first, second, relation, weight = _find_columns(table, [annotator, *keys])
    signs = _read_relations(table, relation)
    known = np.flatnonzero(signs)
    if len(known) < len(table):
        warn(f"{table.origin}: left out {count(len(table) - len(known), 'pair')} with no answer.")

    def place(number: int) -> str:
        return table.place(int(known[number]))

    ends = [take(column, known) for column in (first, second)]
    if keys and naming.records and format != "lines":
        rows, is_kept = rows_by_keys(keys, known, ends, naming, place)
        rows, known = rows[is_kept], known[is_kept]
    else:
        format = "lines" if keys else format  # only positions have keys
        rows = _resolve(table, [first.name, second.name], ends, naming, format, place)
    weights = None if weight is None else _read_weights(take(weight, known), place)
    names = None if annotator is None else read_annotators(take(annotator, known))
    constraints = ConstraintSet.from_pairs(
        rows, signs[known], weights=weights, annotators=names, n_rows=naming.n_rows
    )
    taken = (first, second, relation, weight, annotator, *keys)
    others = [column for column in table.columns if column not in taken and _is_named(column)]
    called = annotator.name if annotator is not None and table.has_header else "annotator"
    return ConstraintFile(constraints, known, others, called)


def _resolve(
    table: Table, names: list[str], ends: Ends, naming: RowNaming, format: str | None, place: Place
) -> Array:
    names = sorted(name.casefold() for name in names)
    if format == "lines" or names == BY_POSITION:
        return naming.by_position(ends, place)
    if naming.ids is None and names == BY_ID:
        raise InputError(
            f"{table.origin} names rows by id. Pass --id-column (ids= in Python) or, "
            f"if these are positions, rename its columns to {' and '.join(BY_POSITION)}."
        )
    if naming.ids is not None and (format == "table" or table.has_header):
        if format == "table" or (naming.look_up(ends) >= 0).any():
            return naming.by_id(ends, place)
        warn(f"{table.origin} holds none of the ids, so it is read as row positions.")
    return naming.by_either(ends, place)


def _is_named(column: Column) -> bool:
    return heading(column) not in ("", "unnamed0")


def _find_columns(
    table: Table, taken: list[Column | None]
) -> tuple[Column, Column, Column, Column | None]:
    columns = [column for column in table.columns if column not in taken]
    if not table.has_header:
        if len(columns) not in (3, 4):
            raise InputError(
                f"{table.place(0)} has {count(len(columns), 'field')}. A constraint is two rows "
                "and 1 (must-link) or -1 (cannot-link), as in: 0 5 -1"
            )
        return columns[0], columns[1], columns[2], columns[3] if len(columns) == 4 else None
    columns = list(filter(_is_named, columns)) if len(columns) > 3 else columns
    weight = next((c for c in columns if _WEIGHT_NAMES.fullmatch(heading(c))), None)
    ends = find_sides(columns)
    rest = [column for column in columns if column is not weight and column not in ends]
    relation = next((column for column in rest if heading(column) == "relation"), None)
    relation = relation or max(reversed(rest), key=_likeness_to_relation, default=None)
    ends = ends or tuple(column for column in rest if column is not relation)
    if relation is None or len(ends) != 2:
        raise InputError(
            f"{table.origin} has the columns {listing([c.name for c in table.columns])}. For "
            "constraints, name three of them i, j and relation. For a column of labels, "
            "pass --label-column (label_column= in Python)."
        )
    return ends[0], ends[1], relation, weight


def find_sides(columns: list[Column]) -> tuple[Column, ...]:
    """The two columns whose names show that they hold a pair's rows, if there are such."""
    return next(filter(None, (_as_sides(*two) for two in combinations(columns[:40], 2))), ())


def _as_sides(one: Column, other: Column) -> tuple[Column, ...]:
    """Two names that differ only as left and right do, such as item_1 and item_2."""
    for left, right in map(str.split, _SIDES + _SIDES_TOO):
        for first, second in ((one, other), (other, one)):
            a, b = heading(first), heading(second)
            ends_differ = a.endswith(left) and b == a.removesuffix(left) + right
            if ends_differ or (a.startswith(left) and b == right + a.removeprefix(left)):
                is_prose = any(len(cell_text(cell).split()) > 3 for cell in first.sample(20))
                return () if is_prose else (first, second)
    return ()


def _likeness_to_relation(column: Column) -> float:
    cells = [spelling(cell) for cell in column.sample(200) if not is_blank(cell)]
    is_named = any(names.fullmatch(heading(column)) for names in (_RELATION_NAMES, _INVERTED_NAMES))
    return sum(cell in SPELLINGS for cell in cells) / max(len(cells), 1) + 0.5 * is_named


def _read_relations(table: Table, column: Column) -> Array:
    """1 for a must-link, −1 for a cannot-link and 0 for no answer."""
    texts = [cell_text(cell) for cell in column]
    words = {text: spelling(text) for text in dict.fromkeys(texts)}
    signs = {}
    for text, word in words.items():
        if word not in SPELLINGS and (word or not table.has_header):
            raise InputError(
                f"{table.place(texts.index(text))}: {text.strip()!r} is not a relation. Write 1 "
                "or -1, ML or CL, must-link or cannot-link, same or different, or yes or no."
            )
        if word == "0" and "-1" in words.values():
            raise InputError(
                f"{table.place(texts.index(text))}: 0 is ambiguous in a file that also has -1. "
                "Write -1 for a cannot-link, or delete the line."
            )
        signs[text] = {True: 1, False: -1, None: 0}[SPELLINGS.get(word)]
        if _INVERTED_NAMES.fullmatch(heading(column)) and word in (
            "1",
            "0",
            "yes",
            "no",
            "true",
            "false",
        ):
            signs[text] *= -1
    return np.array([signs[text] for text in texts], np.int8)


def _read_weights(cells: list[Any], place: Place) -> Array:
    weights = parse_numbers([1 if is_blank(c) else cell_text(c).replace(",", ".") for c in cells])
    for number in np.flatnonzero(~(np.isfinite(weights) & (weights > 0)))[:1].tolist():
        raise InputError(
            f"{place(number)}: the weight {cell_text(cells[number])!r} is not a positive number. "
            "Correct it, or leave it empty. If it is a name, pass --annotator-column."
        )
    return weights


def write_lines(constraints: ConstraintSet, path: PathLike, naming: RowNaming) -> None:
    pairs, signs = constraints.to_pairs()
    delimiter = {".csv": ",", ".tsv": "\t"}.get(str(path)[-4:].lower(), " ")
    with replacing(path) as draft:
        np.savetxt(draft, np.column_stack([pairs + naming.one_based, signs]), "%d", delimiter)


def write_pairs(
    constraints: ConstraintSet,
    path: PathLike,
    naming: RowNaming,
    more: Iterable[tuple[str, list[Any]]] = (),
    annotator_heading: str = "annotator",
) -> None:
    """A table with a header, and `more` columns after the usual ones."""
    columns: list[tuple[str, list[Any]]] = []
    if (constraints.weights != 1).any():
        columns.append(("weight", constraints.weights.tolist()))
    if any(constraints.annotators):
        columns.append((annotator_heading, constraints.annotators.tolist()))
    columns += [*more, *key_column(constraints.pairs, naming, path)]

    def rows() -> Iterator[list[Any]]:
        for c, *rest in zip(constraints, *(cells for _, cells in columns), strict=True):
            ends = [naming.name(row) for row in (c.i, c.j)]
            yield [*ends, "must-link" if c.must_link else "cannot-link", *rest]

    header = [*(BY_ID if naming.ids else BY_POSITION), "relation", *(name for name, _ in columns)]
    taken: set[str] = set()
    write_table(path, [unused_name(name, taken) for name in header], rows())
