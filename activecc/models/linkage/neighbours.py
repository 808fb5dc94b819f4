"""The candidate pairs of a small table: each row with the rows that are most like it."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from activecc._arrays import Array
from activecc._pairs import pair_keys, pairs_of
from activecc.models.fields import FieldTable, codes_frame
from activecc.models.linkage.terms import rarity, unit_rows

_FEWEST, _MOST = 6, 40  # candidates for each row
_CLOSE = 0.4  # the cosine from which a row has more than the fewest


def nearest_pairs(table: FieldTable, trigrams: sparse.csr_matrix) -> Array:
    """In one list, a record's copies form a chain, and only the first has other neighbours."""
    vectors = unit_rows(trigrams, rarity(trigrams))
    if table.sources is not None:
        return _pairs(vectors, table.sources)
    codes = codes_frame(table.fields)
    record = codes.groupby(list(codes), sort=False).ngroup().to_numpy()
    order = np.argsort(record, kind="stable")
    is_copy = np.r_[False, np.diff(record[order]) == 0]
    distinct, copies = order[~is_copy], np.column_stack([np.roll(order, 1), order])[is_copy]
    return np.vstack([distinct[_pairs(vectors[distinct], None)], copies])


def _pairs(vectors: sparse.csr_matrix, sources: Array | None) -> Array:
    """Distinct sorted pairs of rows, which are from different lists if there are `sources`."""
    rows = np.arange(vectors.shape[0])
    if sources is None:
        found = [_nearest(vectors, rows, rows)]
    else:
        lists = (sources == source for source in np.unique(sources))
        found = [_nearest(vectors, rows[is_own], rows[~is_own]) for is_own in lists]
    pairs = np.concatenate(found)
    return pairs_of(np.unique(pair_keys(pairs[np.not_equal(*pairs.T)])))


def _nearest(vectors: sparse.csr_matrix, rows: Array, others: Array) -> Array:
    if not (len(others) and vectors.nnz):
        return np.empty((0, 2), np.intp)
    top = sp_matmul_topn(vectors[rows], vectors[others].T.tocsr(), _MOST, sort=True).tocoo()
    rank = np.arange(top.nnz) - np.searchsorted(top.row, top.row)
    is_kept = (rank < _FEWEST) | (top.data > _CLOSE)
    return np.column_stack([rows[top.row], others[top.col]])[is_kept]
