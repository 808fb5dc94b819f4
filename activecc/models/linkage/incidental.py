"""Columns that describe the entry and not its thing, such as the day on which it was made."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array
from activecc.models.linkage.contents import Contents

_MOST_PAIRS = 100_000
_ALIKE = 0.3  # the likeness below which a column speaks against a match
_DOUBT = 0.005  # so many agreeing pairs for each row are assumed, before any are counted
_SELDOM = 0.2


def incidental_columns(contents: Contents, pairs: Array, n_rows: int) -> Array:
    """Which seldom agree in the many `pairs` that all other columns show to be matches.

    A text never is, since the people of one household or firm may differ in nothing but a name.
    Nor is a column of few values, such as a size or a year, which may tell variants apart.
    """
    columns, step = contents.columns, 1 + len(pairs) // _MOST_PAIRS
    found = np.array([c.field.kind != "text" and c.telling == 1 for c in columns])
    if not found.any():
        return found
    ends = [column.field.codes[pairs[::step].T] for column in columns]
    likeness = np.array([column.likeness(*two) for column, two in zip(columns, ends, strict=True)])
    is_known = np.array([two.all(axis=0) for two in ends])
    shared = likeness * [[column.entropy] for column in columns]
    conflicts = is_known & (likeness < _ALIKE)
    is_match = is_known & (conflicts.sum(axis=0) == conflicts)
    is_match &= shared.sum(axis=0) - shared > contents.nats
    assumed = _DOUBT * n_rows / step
    rate = (((likeness == 1) & is_match).sum(axis=1) + assumed) / (is_match.sum(axis=1) + assumed)
    return found & (rate < _SELDOM)
