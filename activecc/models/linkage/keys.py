"""Blocking keys that need no rules: what a row can share with only a few others.

A row's keys are its rare words, each two of its rarest words, and the whole record less one column.
Words belong to no column, so that swapped names still meet. A row with few words makes up for them
with their first and last letters, of which a typing error spares some.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from string import ascii_lowercase

import numpy as np
import pandas as pd
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from activecc._arrays import Array
from activecc._blockwise import n_threads
from activecc._limits import MAX_ROWS
from activecc._progress import progress
from activecc.models.fields import FieldTable
from activecc.models.linkage.terms import Words, letters_of, trigrams_at

_LARGEST_BLOCK = 20  # rows with one key, for all their pairs to count
_PAIRED = 8  # of a row's words and ends
_PARTS = 8  # into which more columns than that fall, to be left out together
_ROW_BITS = MAX_ROWS.bit_length()


class Blocks:
    """The rows that share each key.

    Attributes
    ----------
    words : which words each row has
    members : keys by rows. A key's weight is one over the number of other rows that have it
    keys_of : rows by keys, all 1
    chains : pairs that follow each other in two of the larger blocks. They hold a thing of
        thousands of rows together, at about one pair a row
    """

    def __init__(self, table: FieldTable, words: Words) -> None:
        n_rows = len(table)
        with progress("Indexing the records", 3) as reached:
            self.words, rarest = _terms(table, *words)
            reached(1)
            rows, starts = _shared(_keys(table, self.words, rarest))
            reached(2)
            sizes = np.diff(starts, append=len(rows))
            is_small = sizes <= _LARGEST_BLOCK
            self.chains = _chains(rows[(~is_small).repeat(sizes)], sizes[~is_small])
            if table.sources is not None:
                lists = table.sources[rows]
                is_small &= np.minimum.reduceat(lists, starts) < np.maximum.reduceat(lists, starts)
            rows, sizes = rows[is_small.repeat(sizes)], sizes[is_small]
            weights = (1 / (sizes - 1)).astype(np.float32).repeat(sizes)
            ends = np.r_[0, sizes.cumsum()]
            self.members = sparse.csr_matrix((weights, rows, ends), (len(sizes), n_rows))
            self.keys_of = self.members.T.tocsr()
            self.keys_of.data[:] = 1
            reached(3)


def _terms(
    table: FieldTable, words: Array, has_word: sparse.csr_matrix
) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """Each row's words, and the rarest of its words and ends that another row has too."""
    lengths = np.diff(has_word.indptr)
    starts = np.cumsum([0, *(len(field.values) for field in table.fields)])
    places = [at + field.codes for at, field in zip(starts, table.fields, strict=False)]
    cells = _ones_at(places, starts[-1])

    # A model number also stands for itself less the letters that tell its colour or market.
    stems = np.array([word.rstrip(ascii_lowercase) or word for word in words.tolist()], object)
    stems, distinct = pd.factorize(np.concatenate([words, stems]))
    as_words = _ones_at(np.split(stems, 2), len(distinct))
    as_ends = _ends(words)
    is_short = sparse.diags((lengths < _PAIRED).astype(np.float32), format="csr")
    has_end, has_word = is_short @ has_word @ as_ends, has_word @ as_words
    has_word.data[:] = 1

    has_term = sparse.hstack([has_word, has_end], "csr")
    holders = has_term.T @ np.bincount(cells.indices, minlength=starts[-1])
    worth = (holders > 1) / holders.clip(1)
    worth[len(distinct) :] /= len(table)
    # A word counts for less in a long text, which would crowd out the title.
    shares = lengths.repeat(np.diff(has_term.indptr))
    has_term.data = (worth[has_term.indices] / shares).astype(np.float32)
    has_term.eliminate_zeros()
    found = cells @ has_word
    found.data[:] = 1
    found.sort_indices()
    return found, sp_matmul_topn(cells, has_term, _PAIRED, n_threads=n_threads())


def _ends(words: Array) -> sparse.csr_matrix:
    """Which three letters start each word, and which end it."""
    letters = letters_of(words)
    edges = np.flatnonzero(np.diff(letters == ord(" "))).reshape(-1, 2) + np.array([1, -2])
    codes, width = trigrams_at(letters, edges.ravel())
    return _ones_at([2 * codes[::2], 2 * codes[1::2] + 1], 2 * width)


def _keys(
    table: FieldTable, words: sparse.csr_matrix, rarest: sparse.csr_matrix
) -> Iterator[tuple[Array, Array]]:
    """Hashed keys, and the row of each."""
    rows = np.arange(len(table), dtype=np.uint64)
    holders = np.bincount(words.indices)
    is_rare = ((holders > 1) & (holders <= _LARGEST_BLOCK))[words.indices]
    yield _hashed(words.indices[is_rare]), rows.repeat(np.diff(words.indptr))[is_rare]

    counts = np.diff(rarest.indptr)
    hashes = np.zeros((_PAIRED, len(rows)), np.uint64)
    hashes.T[np.arange(_PAIRED) < counts[:, None]] = _hashed(rarest.indices)
    for first, second in combinations(range(_PAIRED), 2):
        has_both = counts > second
        yield (hashes[first] + hashes[second])[has_both], rows[has_both]

    parts = np.zeros((min(_PARTS, len(table.fields)), len(rows)), np.uint64)
    for place, field in enumerate(table.fields):
        parts[place % _PARTS] += _hashed(field.codes, 1 + place) * (field.codes > 0)
    whole = parts.sum(axis=0)
    for part in parts:
        has_rest = whole != part
        yield (whole - part)[has_rest], rows[has_rest]


def _shared(keys: Iterator[tuple[Array, Array]]) -> tuple[Array, Array]:
    """The rows of each key that several have, key after key, and where each key starts."""
    # With the row in a key's last bits, one plain sort does the work of a much slower argsort.
    entries = np.concatenate([key >> _ROW_BITS << _ROW_BITS | rows for key, rows in keys])
    entries.sort()
    rows = entries.astype(np.int32) & (1 << _ROW_BITS) - 1
    entries >>= _ROW_BITS
    is_further = np.zeros(len(entries), bool)
    is_further[1:] = entries[1:] == entries[:-1]
    is_shared = is_further | np.roll(is_further, -1)
    return rows[is_shared], np.flatnonzero(~is_further[is_shared])


def _chains(rows: Array, sizes: Array) -> Array:
    steps = rows[:-1].astype(np.int64) << _ROW_BITS | rows[1:]
    steps = np.sort(np.delete(steps, sizes.cumsum()[:-1] - 1))
    repeated = pd.unique(steps[1:][steps[1:] == steps[:-1]])
    return np.column_stack(np.divmod(repeated, 1 << _ROW_BITS))


def _hashed(numbers: Array, family: int = 0) -> Array:
    return pd.util.hash_array(numbers.astype(np.int64) + (family << 32) + 1)


def _ones_at(columns: list[Array], width: int) -> sparse.csr_matrix:
    """Row i has a 1 at the i-th number of each of the `columns`."""
    places = np.column_stack(columns)
    ones, ends = np.ones(places.size, np.float32), np.arange(len(places) + 1) * len(columns)
    return sparse.csr_matrix((ones, places.ravel(), ends), (len(places), width))
