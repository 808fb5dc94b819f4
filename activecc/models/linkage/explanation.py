"""Why two records match, column by column."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array
from activecc.models.fields import Evidence
from activecc.models.linkage.signals import Comparison

_NEUTRAL = 0.3  # the likeness that speaks for neither side
_CONFLICT = 3.0  # what wholly different values weigh, in a column of many values
_DOUBLING = 6.0  # the learnt weight at which a column counts twice


def explanation(comparison: Comparison, weights: Array, i: int, j: int) -> list[Evidence]:
    """A summary, since the signals overlap and their own weights can have either sign.

    Agreement counts by how rare the value is. The answers make a column count for more or less.
    """
    columns = comparison.columns
    taught = weights[-2 * len(columns) :].reshape(-1, 2).sum(axis=1)
    trusts = (~comparison.incidental + taught / _DOUBLING).clip(0)
    is_known, likeness, rarity, _ = (x[:, 0] for x in comparison.by_column(np.array([[i, j]])))
    lean = np.interp(likeness, [0, _NEUTRAL, 1], [-1, 0, 1]) * is_known
    counts = trusts * lean * np.where(lean > 0, rarity, [_CONFLICT * c.telling for c in columns])
    return [
        Evidence(column.field.name, float(alike) if known else None, float(count))
        for column, known, alike, count in zip(columns, is_known, likeness, counts, strict=True)
    ]
