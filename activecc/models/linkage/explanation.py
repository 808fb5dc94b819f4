"""Why two records match, column by column."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array
from activecc.models.fields import Evidence
from activecc.models.linkage.signals import Comparison


def explanation(comparison: Comparison, weights: Array, i: int, j: int) -> list[Evidence]:
    """Each column's weight of evidence, with what the answers have taught about that column."""
    pair, fields = np.array([[i, j]]), comparison.table.fields
    is_known, likeness, evidence, _ = (by_column[:, 0] for by_column in comparison.by_column(pair))
    taught = (comparison.signals(pair)[0] * weights)[-2 * len(fields) :].reshape(-1, 2).sum(axis=1)
    return [
        Evidence(field.name, float(alike) if known else None, float(weight))
        for field, known, alike, weight in zip(
            fields, is_known, likeness, evidence + taught, strict=True
        )
    ]
