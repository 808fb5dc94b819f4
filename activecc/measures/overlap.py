"""Strict and graded coherence, from the projected overlap of must-links and cannot-links."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array, blocks
from activecc.constraints import ConstraintSet
from activecc.measures.dissimilarity import Dissimilarity

MAX_EXACT_PAIRS = 4_000_000
_LEAST_PARTNERS = 64
_TILE = 256
_ROUNDING = 1e-9  # an overlap below this share is rounding error, as at a shared end


def projected_overlap(to_first: Array, to_second: Array, length: Array) -> Array:
    """The share of a constraint b that another's projection covers.

    `to_first` and `to_second` hold the squared distances from the other's two ends (axis 0) to b's
    first and second end, and `length` b's own. A b of length zero has no direction and no overlap.
    """
    t = (to_first + length - to_second) / np.where(length > 0, 2 * length, np.inf)
    overlap = np.minimum(t.max(axis=0), 1) - np.maximum(t.min(axis=0), 0)
    return np.where(overlap > _ROUNDING, overlap, 0)


def pair_coherence(distance: Dissimilarity, ml: Array, cl: Array, kind: str) -> Array:
    """What each must-link (rows) and cannot-link (columns) count together."""
    squares = distance.between(ml.T.ravel(), cl.T.ravel()).reshape(2, len(ml), 2, len(cl)) ** 2
    on_cl = projected_overlap(squares[:, :, 0], squares[:, :, 1], distance.paired(*cl.T) ** 2)
    if kind == "graded":
        return 1 - on_cl
    first, second = squares.transpose(0, 2, 1, 3)
    on_ml = projected_overlap(first, second, distance.paired(*ml.T)[:, None] ** 2)
    return (on_cl == 0) & (on_ml == 0)


def overlap_coherence(
    distance: Dissimilarity, constraints: ConstraintSet, kind: str, rng: np.random.Generator
) -> tuple[Array, float]:
    """Each constraint's mean over the pairs it is in, and the standard error of the set's mean.

    With too many pairs both types are dealt at random into hands, and only pairs within a hand
    count. Every constraint still takes part equally, so no single one adds to the sampling error.
    """
    ml, cl = np.flatnonzero(constraints.must_link), np.flatnonzero(~constraints.must_link)
    if not len(ml) or not len(cl):
        return np.ones(len(constraints)), 0.0
    wanted = -(-len(ml) * len(cl) // MAX_EXACT_PAIRS)
    n_hands = max(1, min(wanted, min(len(ml), len(cl)) // _LEAST_PARTNERS))
    if n_hands > 1:
        ml, cl = rng.permutation(ml), rng.permutation(cl)
    values, pairs = np.zeros(len(constraints)), constraints.pairs
    for hand in range(n_hands):
        same, apart = ml[hand::n_hands], cl[hand::n_hands]
        for rows in blocks(len(same), 1, _TILE):
            for columns in blocks(len(apart), 1, _TILE):
                tile = pair_coherence(distance, pairs[same[rows]], pairs[apart[columns]], kind)
                values[same[rows]] += tile.sum(axis=1)
                values[apart[columns]] += tile.sum(axis=0)
        values[same] /= len(apart)
        values[apart] /= len(same)
    mean, n_sampled = values[ml].mean(), len(ml) * len(cl) / n_hands
    return values, float(np.sqrt(mean * (1 - mean) * (1 - 1 / n_hands) / n_sampled))
