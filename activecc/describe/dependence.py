"""Which columns the groups depend on, in one sentence."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from activecc._arrays import Array
from activecc._text import printable, shorten
from activecc.describe.weighting import NEGLIGIBLE, Part

_MOST_NAMED, _NAMED_OF_MANY, _MOST_LISTED = 4, 3, 6
_LONGEST_NAME = 30
_LEADING = 0.5  # beside the largest share
_STANDING_OUT = (
    0.25  # what the leading columns must hold, where all count. In an embedding, none do
)
_MINOR = 0.2  # of a column's share, for its values or its blanks to go unmentioned


@dataclass(frozen=True)
class Share:
    """What the groups depend on in one column: its values, whether it is blank, or both."""

    column: str
    share: float
    by_value: bool
    by_blank: bool

    @property
    def label(self) -> str:
        return self._name + ("" if self.by_value else " is blank")

    @property
    def phrase(self) -> str:
        if not self.by_value:
            return f"whether “{self._name}” is blank"
        return f"“{self._name}”" + " (also whether it is blank)" * self.by_blank

    @property
    def _name(self) -> str:
        return printable(shorten(self.column, _LONGEST_NAME))


@dataclass(frozen=True)
class Dependence:
    """The sentence, and the few largest `shares`, the largest first."""

    message: str
    shares: list[Share]


def find_dependence(parts: list[Part], shares: Array, chosen: list[Any]) -> Dependence | None:
    """From each part's share, and the columns that were `chosen`, if any were.

    None if there is nothing to say.
    """
    by_column: dict[Any, list[tuple[Part, float]]] = defaultdict(list)
    for part, share in zip(parts, shares.tolist(), strict=True):
        by_column[part.column].append((part, share))
    if (n_columns := len(by_column)) < 2:
        return None
    counted = [_share(column, by_column[column]) for column in chosen or by_column]
    counted.sort(key=lambda one: -one.share)
    stands_out = sum(one.share for one in counted[:_NAMED_OF_MANY]) >= _STANDING_OUT
    if not (stands_out or 0 < len(chosen) < n_columns):
        return None
    listed = [one for one in counted if one.share >= NEGLIGIBLE * counted[0].share]
    # Columns that count as given may still do nothing, as beside a text that outweighs them.
    counted = counted if chosen else listed
    leading = [one for one in counted if one.share >= _LEADING * counted[0].share]
    most = _joined(leading[:_NAMED_OF_MANY])
    every = "both columns" if n_columns == 2 else f"all {n_columns:,} columns"
    some = f"{len(counted):,} of the {n_columns:,} columns"
    if len(counted) < n_columns:
        told = f": {_joined(counted)}" if len(counted) <= _MOST_NAMED else f", most on {most}"
        message = f"The groups depend on {some}{told}."
    elif len(leading) == n_columns:
        message = f"The groups depend on {every} about equally."
    else:
        message = f"{every.capitalize()} count, and the groups depend most on {most}."
    return Dependence(message, listed[:_MOST_LISTED])


def _share(column: Any, parts: list[tuple[Part, float]]) -> Share:
    whole, blank = sum(share for _, share in parts), sum(s for part, s in parts if part.is_blank)
    name = column if isinstance(column, str) else f"column {column}"
    return Share(name, whole, whole - blank >= _MINOR * whole, blank > _MINOR * whole)


def _joined(shares: list[Share]) -> str:
    *others, last = (one.phrase for one in shares)
    return f"{', '.join(others)} and {last}" if others else last
