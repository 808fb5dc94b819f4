"""The two files of cognitivefactory's interactive-clustering: the library's, and its web app's."""

from __future__ import annotations

from typing import Any

from activecc._files import PathLike
from activecc._text import count
from activecc.constraints.constraint_set import ConstraintSet
from activecc.errors import InputError
from activecc.io.constraint_files.rows import RowNaming, warn

MANAGER_LIST = "list_of_added_constraints"
_TYPES = ("MUST_LINK", "CANNOT_LINK")

StatedPair = tuple[str, Any, Any, Any]  # where it is in the file, two ids and a type


def read_manager(fields: dict[str, Any], path: PathLike, naming: RowNaming) -> ConstraintSet:
    """What `BinaryConstraintsManager.to_json` writes."""
    try:
        stated = [
            (f"{path}, constraint {number}", c["data_ID1"], c["data_ID2"], c["constraint_type"])
            for number, c in enumerate(fields[MANAGER_LIST], 1)
        ]
    except (KeyError, TypeError) as error:
        raise InputError(
            f'{path}: each of "{MANAGER_LIST}" needs data_ID1, data_ID2 and constraint_type.'
        ) from error
    # It links every item to itself.
    return _as_set([pair for pair in stated if pair[1] != pair[2]], naming)


def read_project(content: dict[str, Any], path: PathLike, naming: RowNaming) -> ConstraintSet:
    """The constraints.json of a project's archive."""
    try:
        stated = [
            (f"{path}, {key}", c["data"]["id_1"], c["data"]["id_2"], c["constraint_type"])
            for key, c in content.items()
            if c["constraint_type"] is not None and not c.get("is_hidden")
        ]
    except (KeyError, TypeError) as error:
        raise InputError(
            f'{path}: each constraint needs "constraint_type", and "data" with id_1 and id_2.'
        ) from error
    if left_out := len(content) - len(stated):
        warn(f"{path}: left out {count(left_out, 'pair')} with no answer or with a deleted text.")
    is_numbered = all(str(pair[1]).isdigit() for pair in stated)  # by the app, from 0
    return _as_set(stated, RowNaming(naming.n_rows) if is_numbered else naming)


def _as_set(stated: list[StatedPair], naming: RowNaming) -> ConstraintSet:
    if not stated:
        return ConstraintSet()
    places, *ends, types = zip(*stated, strict=True)
    for place, kind in zip(places, types, strict=True):
        if kind not in _TYPES:
            raise InputError(f"{place}: {kind!r} is neither MUST_LINK nor CANNOT_LINK.")
    is_named = naming.ids is not None and (naming.look_up(ends) >= 0).any()
    rows = (naming.by_id if is_named else naming.by_position)(ends, places.__getitem__)
    return ConstraintSet.from_pairs(
        rows, [kind == _TYPES[0] for kind in types], n_rows=naming.n_rows
    )
