"""A 64-bit sketch of each record, which an edit changes only a little. Journals hold these.

It is a MinHash with one permutation (Li, Owen and Zhang 2012) of the record's numbers and words.
"""

from __future__ import annotations

import re
import zlib
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from activecc._arrays import Array, Matrix, blocks
from activecc.io.digests import cell_value, mix, number_bits, stretches
from activecc.io.tables import Column
from activecc.io.tables.numbers import plain_numbers

_BINS = 16  # of four bits each, of which 0 stands for an empty bin
_SHIFTS = np.arange(0, 64, 4, dtype=np.uint64)
_EMPTY = np.uint64(2**64 - 1)
_CELLS_AT_ONCE = 4096
_SHORT = 3  # words
_WORD = re.compile(r"\w+")


def record_sketches(columns: list[Column]) -> Array:
    parts = []
    for stretch in stretches(columns, "Sketching the rows"):
        least = _no_tokens(len(stretch[0][0]))
        for n, (places, cells) in enumerate(stretch):
            own = least if len(cells) == len(places) else _no_tokens(len(cells))
            for part in blocks(len(cells), 1, _CELLS_AT_ONCE):
                rows, bits = _tokens(cells[part])
                _add(own[part], rows, mix(mix(bits) + np.uint64(n)))
            if own is not least:
                np.minimum(least, own[places], out=least)
        parts.append(_marks(least))
    return np.concatenate(parts)


def _tokens(cells: Any) -> tuple[Array, Array]:
    """The row of each word or number, and its bits."""
    if (numbers := plain_numbers(cells)) is not None:
        return np.arange(len(numbers)), number_bits(numbers)
    values = list(map(cell_value, cells))
    numeric = [row for row, value in enumerate(values) if not isinstance(value, str)]
    long, short = [], {}
    for row, value in enumerate(values):
        if not isinstance(value, str):
            continue
        if len(words := _WORD.findall(value.lower())) > _SHORT:
            long += [(row, _hash(word)) for word in words]
        else:  # its pairs of letters count, or one typo would leave nothing
            short[row] = f" {' '.join(words)} "
    rows, bits = np.hstack([np.array(long, np.int64).reshape(-1, 2).T, _letter_pairs(short)])
    numbers = number_bits(np.array([values[row] for row in numeric], float))
    return np.r_[rows, np.array(numeric, np.int64)], np.r_[bits.astype(np.uint64), numbers]


def _letter_pairs(texts: dict[int, str]) -> Array:
    """The row of each pair, and below that its hash."""
    letters = np.frombuffer("".join(texts.values()).encode("utf-32-le"), "<u4").astype(np.int64)
    rows = np.repeat(np.array(list(texts), np.int64), [*map(len, texts.values())])
    is_inside = rows[:-1] == rows[1:]
    codes, pairs = pd.factorize((letters[:-1] << 32 | letters[1:])[is_inside])
    hashes = [_hash(chr(pair >> 32) + chr(pair & 0xFFFFFFFF)) for pair in pairs.tolist()]
    return np.vstack([rows[:-1][is_inside], np.array(hashes, np.int64)[codes]])


def _hash(piece: str) -> int:
    return zlib.crc32(piece.encode(errors="replace"))


def matrix_digests(X: Matrix) -> Array:
    """Of each row's values in single precision, however the matrix is stored."""
    digests = np.zeros(np.shape(X)[0], np.uint64)
    for block in blocks(*np.shape(X)):
        np.add.at(digests[block], *_entries(X[block]))
    return mix(digests)


def matrix_sketches(X: Matrix) -> Array:
    parts = (X[block] for block in blocks(*np.shape(X)))
    return np.concatenate([_sketches(*_entries(part), part.shape[0]) for part in parts])


def _entries(X: Matrix) -> tuple[Array, Array]:
    """The row of each value other than 0, and a hash of the value and its column."""
    with np.errstate(over="ignore"):
        cells = sparse.coo_array(X.astype(np.float32))
    cells.eliminate_zeros()
    return cells.row, mix(cells.data.view(np.uint32) + (cells.col.astype(np.uint64) << _SHIFTS[8]))


def _sketches(rows: Array, tokens: Array, n_rows: int) -> Array:
    return _marks(_add(_no_tokens(n_rows), rows, tokens))


def _no_tokens(n_rows: int) -> Array:
    return np.full((n_rows, _BINS), _EMPTY)


def _add(least: Array, rows: Array, tokens: Array) -> Array:
    """Keep the least token of each row in each bin."""
    np.minimum.at(least.ravel(), rows * _BINS + (tokens % _BINS).astype(np.intp), tokens)
    return least


def _marks(least: Array) -> Array:
    marks = np.where(least == _EMPTY, 0, least // _BINS % 15 + 1).astype(np.uint64)
    return (marks << _SHIFTS).sum(axis=1)


def likeness(first: Array, second: Array) -> Array:
    """About the share of their numbers and words that two records have in common."""
    a, b = ((sketches[:, None] >> _SHIFTS) & np.uint64(15) for sketches in (first, second))
    return ((a == b) & (a > 0)).sum(axis=1) / ((a > 0) | (b > 0)).sum(axis=1).clip(1)
