"""Pairs so close, or so far apart, that the features leave little doubt."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import pdist, squareform

from activecc._arrays import Pair
from activecc.models.protocol import ComparesRecords, HasGeometry, Model

_MOST_ROWS = 2_000
_NO_CHANCE = 0.02


def obvious_pairs(model: Model, count: int) -> dict[Pair, bool]:
    """The closest pairs, each followed by one of its rows with the farthest; and their answers."""
    if isinstance(model, ComparesRecords):
        return _of_records(model, count)
    if not isinstance(model, HasGeometry):
        return {}
    rows = model.sample[:: 1 + len(model.sample) // _MOST_ROWS]
    distances = squareform(pdist(model.embedded(rows)))
    distances[distances == 0] = np.nan  # equal rows test nothing
    found: dict[Pair, bool] = {}
    while len(found) < count and not np.isnan(distances).all():
        row, near = divmod(np.nanargmin(distances), len(rows))
        # Not the farthest pair of all: two outliers are often of one class, "the rest".
        far = np.nanargmax(distances[row])
        if far == near:
            break
        for other, is_close in ((near, True), (far, False)):
            i, j = sorted(rows[[row, other]].tolist())
            found[i, j] = is_close
        distances[[row, near, far]] = distances[:, [row, near, far]] = np.nan
    return dict([*found.items()][:count])


def _of_records(model: Model, count: int) -> dict[Pair, bool]:
    """Clear matches, each followed by one of its rows with the least like of the others' rows."""
    assert isinstance(model, ComparesRecords)
    matches, found = model.clearest_matches()[:_MOST_ROWS], {}
    for i, j in matches[:count].tolist():
        rows = matches[matches[:, 0] != j, 0]
        others = np.column_stack([np.full(len(rows), j), rows])
        chances = model.p_same(others)
        found[i, j] = True
        if chances.min() < _NO_CHANCE:
            a, b = sorted(others[chances.argmin()].tolist())
            found[a, b] = False
    return dict([*found.items()][:count])
