"""Pairs so close, or so far apart, that the features leave little doubt."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import pdist, squareform

from activecc._arrays import Pair
from activecc.models.protocol import HasGeometry, Model

_MOST_ROWS = 2_000


def obvious_pairs(model: Model, count: int) -> dict[Pair, bool]:
    """The closest pairs, each followed by one of its rows with the farthest; and their answers."""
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
