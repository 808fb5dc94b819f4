"""Records as the model of duplicates sees them: each cell in a normal form."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from activecc._arrays import Array

FieldKind = Literal["text", "code", "number", "date"]


@dataclass(frozen=True, eq=False)
class Field:
    """One column. Two cells that say the same have the same value.

    Attributes
    ----------
    kind : how two values are compared
        A text is words in lower case, parted by single spaces. A code, such as a postcode or a
        phone number, is letters and digits alone. A number is a magnitude that `float` reads, and
        a date is written as 19981231, unless it was mistyped.
    values : the distinct values, as an array of `str` objects. The first is "", for a gap
    codes : each row's place among the values
    """

    name: str
    kind: FieldKind
    values: Array
    codes: Array


def codes_frame(fields: tuple[Field, ...]) -> pd.DataFrame:
    """Rows by fields, in which the copies of a record are equal rows."""
    return pd.DataFrame({n: field.codes for n, field in enumerate(fields)})


@dataclass(frozen=True, eq=False)
class FieldTable:
    """`sources` numbers each row's list from 0, if the lists each hold a thing once."""

    fields: tuple[Field, ...]
    sources: Array | None = None

    def __len__(self) -> int:
        return len(self.fields[0].codes)


@dataclass(frozen=True)
class Evidence:
    """What one column says of two records.

    Attributes
    ----------
    likeness : from 0 to 1, which only equal values reach. None if a record has no value
    weight : how much the column speaks for a match, or below 0 against one; roughly in log odds
    """

    column: str
    likeness: float | None
    weight: float
