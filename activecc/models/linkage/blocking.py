"""The candidate pairs of a large table, in time and memory about linear in its rows."""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from activecc._arrays import Array, blocks
from activecc._blockwise import map_blocks, n_threads
from activecc._pairs import pair_keys, pairs_of
from activecc.models.fields import FieldTable
from activecc.models.linkage.keys import Blocks
from activecc.models.linkage.terms import Words, cosines, rarity, unit_rows

_MOST = 16  # rows that share the most keys with a row
_WEIGHED = 6  # of them are compared word by word in any case,
_SHARED = 0.5  # and so are those whose keys weigh this much
_FEWEST = 2  # of those are candidates in any case,
_CLOSE = 0.25  # and so are those with this cosine
_ROWS_AT_ONCE = 50_000


def blocked_pairs(table: FieldTable, words: Words) -> Array:
    """Distinct sorted pairs of rows, which are from different lists if there are lists."""
    n_rows, index = len(table), Blocks(table, words)
    lists = np.arange(n_rows) if table.sources is None else table.sources
    vectors = unit_rows(index.words, rarity(index.words))
    search = partial(_nearest, index, vectors, lists)
    found = map_blocks(search, blocks(n_rows, 1, _ROWS_AT_ONCE), "Finding similar records")
    keys = np.sort(pair_keys(np.concatenate([*found])))
    return pairs_of(keys[np.diff(keys, prepend=-1) > 0])


def _nearest(index: Blocks, vectors: sparse.csr_matrix, lists: Array, part: slice) -> Array:
    # The library keeps the interpreter to itself, so only its own threads can share this work.
    sought = index.keys_of[part]
    top = sp_matmul_topn(sought, index.members, 1 + _MOST, sort=True, n_threads=n_threads()).tocoo()
    pairs = np.column_stack([top.row + np.int64(part.start), top.col])
    is_other = np.not_equal(*lists[pairs].T)
    pairs, shared = pairs[is_other], top.data[is_other]
    pairs = pairs[(_places(pairs[:, 0]) < _WEIGHED) | (shared >= _SHARED)]
    likeness = cosines(vectors, *pairs.T)
    order = np.argsort(pairs[:, 0] - likeness.astype(float) / 2, kind="stable")
    nearest = pairs[order[(_places(pairs[:, 0]) < _FEWEST) | (likeness[order] > _CLOSE)]]

    chains = index.chains[slice(*np.searchsorted(index.chains[:, 0], [part.start, part.stop]))]
    chains = chains[np.not_equal(*lists[chains].T)]
    # Words count alike here, as those of a very large thing are not rare.
    lengths = np.diff(index.words.indptr)[chains]
    is_alike = 4 * cosines(index.words, *chains.T) > lengths.sum(axis=1)
    return np.vstack([nearest, chains[is_alike]])


def _places(rows: Array) -> Array:
    """For sorted rows, how many equal ones come before each."""
    at = np.arange(len(rows))
    return at - np.maximum.accumulate(at * (np.diff(rows, prepend=-1) > 0))
