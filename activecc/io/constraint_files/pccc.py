"""The JSON of Baumann and Hochbaum's PCCC: hard pairs, and soft pairs with their confidence."""

from __future__ import annotations

import json
from typing import Any

from activecc._files import PathLike, replacing
from activecc.constraints.constraint_set import ConstraintSet
from activecc.errors import InputError
from activecc.io.constraint_files.rows import RowNaming

LISTS = ("ml", "cl", "sml", "scl")


def read_lists(fields: dict[str, Any], path: PathLike, naming: RowNaming) -> ConstraintSet:
    places: list[str] = []
    pairs: list[Any] = []
    signs: list[bool] = []
    weights: list[float] = []
    annotators: list[Any] = []
    for key in LISTS:
        listed = fields.get(key) or []
        if not isinstance(listed, list) or not all(map(_is_pair, listed)):
            raise InputError(f'{path}: "{key}" must be a list of pairs, as in [[0, 5], [2, 7]].')
        pairs += listed
        places += [f'{path}, pair {number} of "{key}"' for number in range(1, len(listed) + 1)]
        signs += [key.endswith("ml")] * len(listed)
        weights += _confidences(fields, f"{key}_proba", len(listed), path)
        annotators += _annotators(fields, f"{key}_annotators", len(listed), path)
    if not pairs:
        return ConstraintSet()
    ends = list(zip(*pairs, strict=True))
    is_named = naming.ids is not None and isinstance(pairs[0][0], str)
    rows = (naming.by_id if is_named else naming.by_position)(ends, places.__getitem__)
    return ConstraintSet.from_pairs(
        rows, signs, weights=weights, annotators=annotators, n_rows=naming.n_rows
    )


def _is_pair(value: Any) -> bool:
    return (
        isinstance(value, list)
        and len(value) == 2
        and all(type(end) in (int, float, str) for end in value)
    )


def _confidences(fields: dict[str, Any], key: str, length: int, path: PathLike) -> list[float]:
    if (values := fields.get(key)) is None:
        return [1.0] * length
    is_numbers = isinstance(values, list) and all(type(v) in (int, float) for v in values)
    if not is_numbers or len(values) != length or not all(0 < v <= 1 for v in values):
        raise InputError(
            f'{path}: "{key}" must hold a number above 0 and up to 1 for each of the '
            f"{length:,} pairs."
        )
    return values


def _annotators(fields: dict[str, Any], key: str, length: int, path: PathLike) -> list[Any]:
    names = fields.get(key, [None] * length)
    if not isinstance(names, list) or len(names) != length:
        raise InputError(f'{path}: "{key}" must hold a name for each of the {length:,} pairs.')
    return names


def write_json(constraints: ConstraintSet, path: PathLike, naming: RowNaming) -> None:
    if (constraints.weights > 1).any():
        raise InputError(
            "PCCC's JSON holds confidences up to 1, and this set has larger weights. "
            "Write a table, such as a .csv."
        )
    is_soft, is_same = constraints.weights < 1, constraints.must_link
    masks = (is_same & ~is_soft, ~is_same & ~is_soft, is_same & is_soft, ~is_same & is_soft)
    parts = {key: constraints[mask] for key, mask in zip(LISTS, masks, strict=True)}
    content = {key: (part.pairs + naming.one_based).tolist() for key, part in parts.items()}
    content |= {f"{key}_proba": parts[key].weights.tolist() for key in ("sml", "scl")}
    if any(constraints.annotators):
        content |= {f"{key}_annotators": part.annotators.tolist() for key, part in parts.items()}
    with replacing(path) as draft:
        draft.write_text(json.dumps(content) + "\n", encoding="utf-8")
