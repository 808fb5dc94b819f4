"""The candidate pairs: each row with the rows that are most like it."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from activecc._arrays import Array

_FEWEST, _MOST = 6, 40  # candidates for each row
_CLOSE = 0.4  # the cosine from which a row has more than the fewest


def nearest_pairs(vectors: sparse.csr_matrix, sources: Array | None) -> Array:
    """Distinct sorted pairs of rows, which are from different lists if there are `sources`."""
    rows = np.arange(vectors.shape[0])
    if sources is None:
        found = [_nearest(vectors, rows, rows)]
    else:
        lists = (sources == source for source in np.unique(sources))
        found = [_nearest(vectors, rows[is_own], rows[~is_own]) for is_own in lists]
    first, second = np.sort(np.concatenate(found), axis=1).T
    keys = np.unique((first * len(rows) + second)[first != second])
    return np.column_stack(np.divmod(keys, len(rows)))


def _nearest(vectors: sparse.csr_matrix, rows: Array, others: Array) -> Array:
    if not (len(others) and vectors.nnz):
        return np.empty((0, 2), np.intp)
    top = sp_matmul_topn(vectors[rows], vectors[others].T.tocsr(), _MOST, sort=True).tocoo()
    rank = np.arange(top.nnz) - np.searchsorted(top.row, top.row)
    is_kept = (rank < _FEWEST) | (top.data > _CLOSE)
    return np.column_stack([rows[top.row], others[top.col]])[is_kept]
