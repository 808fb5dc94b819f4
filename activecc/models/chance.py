"""Does a constraint set have anything to do with the data?"""

from __future__ import annotations

import warnings

import numpy as np

from activecc._arrays import Array
from activecc.annotators.votes import Votes
from activecc.errors import ActiveCCWarning
from activecc.models.protocol import HasGeometry

_FEWEST, _MOST = 30, 1_000  # must-links that the test needs, and that it looks at
_SHUFFLES = 50
_CLEAR = 2.5  # standard deviations


def warn_if_unrelated(model: HasGeometry, votes: Votes) -> None:
    """A permutation test: are must-links clearly shorter than with the rows in another order?"""
    linked = votes.pairs[np.bincount(votes.pair_of, 2.0 * votes.same - 1) > 0]
    if len(linked) < _FEWEST:
        return
    rows, ends = np.unique(linked[:: 1 + len(linked) // _MOST], return_inverse=True)
    ends, rng = ends.reshape(-1, 2), np.random.default_rng(0)

    def length(points: Array) -> float:
        return np.sqrt(np.linalg.norm(points[ends[:, 0]] - points[ends[:, 1]], axis=1)).mean()

    others = model.whitened(np.union1d(rows, model.sample))
    shuffled = [length(rng.permutation(others)) for _ in range(_SHUFFLES)]
    if length(model.whitened(rows)) > np.mean(shuffled) - _CLEAR * np.std(shuffled):
        warnings.warn(
            "The constraints fit the data no better than chance: must-linked rows are no more "
            "alike than random ones. Check that they name the rows in this data's order. If they "
            "do, the features say little, and rows without constraints are mere guesses.",
            ActiveCCWarning,
            stacklevel=3,
        )
