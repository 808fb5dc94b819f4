"""dedupe's training file, which holds copies of the records in place of their rows."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from typing import Any

from activecc._files import PathLike
from activecc._text import count, listing, shorten
from activecc.constraints.constraint_set import ConstraintSet
from activecc.errors import InputError
from activecc.io.constraint_files.rows import RowNaming, warn
from activecc.io.tables import Table, cell_text
from activecc.io.tables.cells import id_text, is_gap

LISTS = ("match", "distinct")
_FOUND_SHARE = 0.8  # a field with fewer of its values in the data was rewritten before training

DedupeRecord = dict[str, Any]


def read_training(
    fields: dict[str, Any], path: PathLike, naming: RowNaming, data: Table | None
) -> ConstraintSet:
    records: list[DedupeRecord] = []
    same: list[bool] = []
    for key in LISTS:
        listed = _unwrapped(fields.get(key) or [])
        if not isinstance(listed, list) or not all(map(_is_pair, listed)):
            raise InputError(f'{path}: "{key}" must be a list of pairs of records.')
        records += [record for pair in listed for record in _unwrapped(pair)]
        same += [key == "match"] * len(listed)
    if not records:
        return ConstraintSet()
    rows = _by_id(records, naming) or _by_content(records, path, data)
    # Copies of one record stand for each other, but a pair needs two rows.
    pairs = [
        next(((i, j) for i in left[:2] for j in right[:2] if i != j), None)
        for left, right in zip(rows[::2], rows[1::2], strict=True)
    ]
    found = [number for number, pair in enumerate(pairs) if pair]
    if len(found) < len(pairs):
        first = 2 * pairs.index(None)
        lost = shorten(cell_text(records[first + bool(rows[first])]), 80)
        fault = f"a record that is not in the data or fits several rows, such as {lost}"
        if not found:
            raise InputError(f"{path}: each pair has {fault}. Check that this is its data.")
        warn(f"{path}: left out {count(len(pairs) - len(found), 'pair')} with {fault}.")
    return ConstraintSet.from_pairs(
        list(filter(None, pairs)),
        [same[n] for n in found],
        n_rows=naming.n_rows if data is None else len(data),
    )


def _unwrapped(value: Any) -> Any:
    """dedupe writes a tuple as {"__class__": "tuple", "__value__": [...]}."""
    return value["__value__"] if isinstance(value, dict) and "__value__" in value else value


def _is_pair(value: Any) -> bool:
    pair = _unwrapped(value)
    return isinstance(pair, list) and len(pair) == 2 and all(isinstance(r, dict) for r in pair)


def _by_id(records: list[DedupeRecord], naming: RowNaming) -> list[list[int]] | None:
    """Each record's row, if a field with "id" in its name holds the data's ids."""
    for name in records[0] if naming.ids is not None else ():
        if re.search(r"(\b|_)[iI][dD](\b|_)|[a-z]I[dD]$", name):
            rows = naming.look_up([[record.get(name) for record in records]])
            if (rows >= 0).all() and (rows[::2] != rows[1::2]).all():
                return rows.tolist()
    return None


def _by_content(records: list[DedupeRecord], path: PathLike, data: Table | None) -> list[list[int]]:
    """For each record, the rows that are copies of it."""
    if data is None:
        raise InputError(
            f"{path} is dedupe's training file, which holds records in place of rows. "
            "Pass the table that they come from as data=."
        )
    shared = {name: column for name in records[0] if (column := data.get(name)) is not None}
    if not shared:
        raise InputError(
            f"{data.origin} has none of the fields of {path}: {listing(list(records[0]))}."
        )
    stated = {name: [_essence(record.get(name)) for record in records] for name in shared}
    cells = {name: list(map(_essence, column)) for name, column in shared.items()}
    intact = [name for name in shared if _mostly_among(stated[name], set(cells[name]))]
    if not intact:
        return [[] for _ in records]
    keys = list(zip(*(stated[name] for name in intact), strict=True))
    copies: dict[tuple[str, ...], list[int]] = defaultdict(list)
    wanted = set(keys)
    for row, key in enumerate(zip(*(cells[name] for name in intact), strict=True)):
        if key in wanted:
            copies[key].append(row)
    for rows in copies.values():
        if any(len({column[row] for row in rows}) > 1 for column in cells.values()):
            rows.clear()
    return [copies[key] for key in keys]


def _mostly_among(values: list[str], known: set[str]) -> bool:
    filled = [value in known for value in values if value]
    return bool(filled) and sum(filled) >= _FOUND_SHARE * len(filled)


def _essence(cell: Any) -> str:
    """What survives the usual cleaning before dedupe: letters and digits, without accents."""
    if is_gap(cell):
        return ""
    text = unicodedata.normalize("NFKD", id_text(_unwrapped(cell)).casefold())
    return "".join(filter(str.isalnum, text))
