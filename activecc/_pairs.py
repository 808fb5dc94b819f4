"""Pairs of rows as single numbers, by which they can be sorted, counted and looked up."""

from __future__ import annotations

import numpy as np
import pandas as pd

from activecc._arrays import Array

_ROW_BITS = 32


def pair_keys(pairs: Array) -> Array:
    """One number for each pair, in either order."""
    first, second = pairs.astype(np.int64, copy=False).T
    return np.minimum(first, second) << _ROW_BITS | np.maximum(first, second)


def pairs_of(keys: Array) -> Array:
    """The lower row comes first."""
    return np.column_stack([keys >> _ROW_BITS, keys & ((1 << _ROW_BITS) - 1)])


def distinct_pairs(pairs: Array) -> tuple[Array, Array]:
    """Each pair's place among the distinct ones, and those in the order of first mention."""
    places, keys = pd.factorize(pair_keys(pairs))
    return places, pairs_of(keys)
