"""Values as sparse vectors of their words, and of their words' trigrams."""

from __future__ import annotations

from collections import defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from activecc._arrays import Array, blocks
from activecc.models.fields import Field

UNSEEN = 50  # other rows are imagined, or in a tiny table nothing that two share would be rare
_LETTER_BITS = 21
_CELLS_AT_ONCE = 1 << 22
_VALUES_AT_ONCE = 20_000


class Words(NamedTuple):
    """The distinct `words` of some fields, and which of them each value has, field after field."""

    words: Array
    of_values: sparse.csr_matrix

    @classmethod
    def of(cls, fields: tuple[Field, ...]) -> Words:
        values = np.concatenate([field.values for field in fields])
        ids: dict[str, int] = defaultdict(count().__next__, {"\n": -1, "": -2})
        parts = []
        for part in blocks(len(values), 1, _VALUES_AT_ONCE):
            split = " \n ".join(values[part]).split(" ")
            codes = np.fromiter(map(ids.__getitem__, split), np.int32, len(split))
            is_word = codes >= 0
            parts.append((part.start + np.cumsum(codes == -1)[is_word], codes[is_word]))
        words = np.array([*ids][2:], object)
        rows, columns = map(np.concatenate, zip(*parts, strict=True))
        return cls(words, incidence(rows, columns, len(values), len(words)))


def letters_of(words: Array) -> Array:
    """The code points of all words, with two spaces on either side of each."""
    return np.frombuffer(f"  {'  '.join(words)}  ".encode("utf-32-le", "replace"), "<u4")


def trigrams_at(letters: Array, starts: Array) -> tuple[Array, int]:
    """A number for each of these trigrams, and how many distinct ones there are."""
    keys = np.zeros(len(starts), np.int64)
    for place in range(3):
        keys <<= _LETTER_BITS
        keys |= letters[place:][starts]
    codes, distinct = pd.factorize(keys, size_hint=1 << 16)
    return codes, len(distinct)


def trigrams_of(words: Array) -> sparse.csr_matrix:
    """Which trigrams each word has, with a space at either end."""
    letters = letters_of(words)
    starts = np.flatnonzero(letters[1:] != ord(" "))
    codes, width = trigrams_at(letters, starts)
    ends = np.r_[np.flatnonzero(letters[starts] == ord(" ")), len(starts)]
    return binary(sparse.csr_matrix((np.ones(len(codes), bool), codes, ends), (len(words), width)))


def incidence(rows: Array, columns: Array, n_rows: int, n_columns: int) -> sparse.csr_matrix:
    ones = np.ones(len(rows), np.float32)
    return binary(sparse.csr_matrix((ones, (rows, columns)), (n_rows, n_columns)))


def binary(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    counts.sum_duplicates()
    counts.data[:] = 1
    return counts


def holders(terms: sparse.csr_matrix, n_rows: int) -> Array:
    """How many of the first rows have each term."""
    held, found = terms.indices[: terms.indptr[n_rows]], np.zeros(terms.shape[1], np.intp)
    for part in blocks(len(held), 1, _CELLS_AT_ONCE):  # bincount makes a copy of twice the size
        found += np.bincount(held[part], minlength=len(found))
    return found


def rarity(terms: sparse.csr_matrix, n_rows: int | None = None) -> Array:
    """Each term's inverse document frequency, in all rows or in the first `n_rows`."""
    n_rows = n_rows or terms.shape[0]
    return (np.log((UNSEEN + n_rows) / (1 + holders(terms, n_rows))) + 1).astype(np.float32)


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
