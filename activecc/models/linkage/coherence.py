"""Answers on pairs whose rows are copies of each other, end for end, speak of the same link."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from activecc._arrays import Array
from activecc.models.linkage.graph import Graph
from activecc.models.linkage.regression import Weights

_LATEST = 20  # of a row's answers lend support, or the work would grow with their square


def overlaps(graph: Graph, weights: Weights, first: Array, second: Array) -> sparse.csr_matrix:
    """For each of the `first` pairs and each of the `second`, the chance that they are parallel."""
    rows, places = np.unique(np.vstack([first, second]), return_inverse=True)
    among = graph.among(np.isin(graph.rows, rows))
    ends = np.searchsorted(rows, among.rows)[among.pairs]
    same = sparse.csr_matrix((expit(weights.odds(among.signals)), tuple(ends.T)), (len(rows),) * 2)
    same = (same + same.T + sparse.identity(len(rows))).tocsr()
    (a, b), (c, d) = (some.T for some in np.split(places.reshape(-1, 2), [len(first)]))
    from_a, from_b = same[a], same[b]
    return from_a[:, c].multiply(from_b[:, d]).maximum(from_a[:, d].multiply(from_b[:, c])).tocsr()


def support(graph: Graph, weights: Weights, pairs: Array, voted: Array) -> Array:
    """What the votes on parallel pairs add to the log odds of each of the `pairs`."""
    later = pd.Series(pairs.ravel()).groupby(pairs.ravel()).cumcount(ascending=False).to_numpy()
    heard = np.flatnonzero(later.reshape(-1, 2).max(axis=1) < _LATEST)
    cells = overlaps(graph, weights, pairs, pairs[heard]).tocoo()
    # Squared, since messages through the same rows stand and fall together.
    messages = 2 * np.arctanh(cells.data**2 * np.tanh(voted[heard] / 2)[cells.col])
    return np.bincount(cells.row, messages * (cells.row != heard[cells.col]), len(pairs))
