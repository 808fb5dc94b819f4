"""Values as sparse vectors of their words, and of their words' trigrams."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import sparse

from activecc._arrays import Array, blocks

_LETTER_BITS = 21
_CELLS_AT_ONCE = 1 << 23


def words_of(values: Array) -> tuple[sparse.csr_matrix, Array]:
    """Which words each value has, and those words."""
    split = " \n ".join(values).split(" ")
    codes, words = pd.factorize(np.array(["\n", "", *split], object))
    value, is_word = np.cumsum(codes[2:] == 0), codes[2:] > 1
    return incidence(value[is_word], codes[2:][is_word] - 2, len(values), len(words) - 2), words[2:]


def trigrams_of(words: Array) -> sparse.csr_matrix:
    """Which trigrams each word has, with a space at either end."""
    text = f" {'  '.join(words)} ".encode("utf-32-le", "replace")
    letters = np.frombuffer(text, "<u4").astype(np.int64)
    keys = letters[:-2] << 2 * _LETTER_BITS | letters[1:-1] << _LETTER_BITS | letters[2:]
    is_inside = letters[1:-1] != ord(" ")
    codes, distinct = pd.factorize(keys[is_inside])
    return incidence(np.cumsum(~is_inside)[is_inside] // 2, codes, len(words), len(distinct))


def incidence(rows: Array, columns: Array, n_rows: int, n_columns: int) -> sparse.csr_matrix:
    ones = np.ones(len(rows), np.float32)
    return binary(sparse.csr_matrix((ones, (rows, columns)), (n_rows, n_columns)))


def binary(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    counts.sum_duplicates()
    counts.data[:] = 1
    return counts


def rarity(terms: sparse.csr_matrix, n_rows: int | None = None) -> Array:
    """Each term's inverse document frequency, in all rows or in the first `n_rows`."""
    n_rows = n_rows or terms.shape[0]
    holders = np.bincount(terms.indices[: terms.indptr[n_rows]], minlength=terms.shape[1])
    return (np.log((1 + n_rows) / (1 + holders)) + 1).astype(np.float32)


def unit_rows(terms: sparse.csr_matrix, weights: Array) -> sparse.csr_matrix:
    """The rows of weighted terms, each of length 1 or empty."""
    lengths = np.sqrt(terms @ np.square(weights)).repeat(np.diff(terms.indptr))
    data = weights[terms.indices] / lengths.clip(1e-9)
    return sparse.csr_matrix((data, terms.indices, terms.indptr), terms.shape)


def cosines(vectors: sparse.csr_matrix, i: Array, j: Array) -> Array:
    found, ones = np.zeros(len(i), np.float32), np.ones(vectors.shape[1], np.float32)
    for part in blocks(len(i), 1 + vectors.nnz // vectors.shape[0], _CELLS_AT_ONCE):
        found[part] = vectors[i[part]].multiply(vectors[j[part]]) @ ones
    return found
