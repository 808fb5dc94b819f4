"""What two whole records share, in whichever columns they have it."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from activecc._arrays import Array, blocks
from activecc._blockwise import map_blocks
from activecc.models.fields import Field, codes_frame
from activecc.models.linkage.columns import ColumnComparison
from activecc.models.linkage.model_numbers import ModelNumbers
from activecc.models.linkage.terms import UNSEEN, Words, binary, holders, rarity, trigrams_of

_TINY = 1e-3
_ROWS_AT_ONCE = 20_000


class Contents:
    """Each row's `words` and `trigrams`, and a comparison for each of the `columns`.

    What is rare or usual is judged by the first `n_rows` alone, since any others are new records.
    """

    def __init__(
        self, fields: tuple[Field, ...], n_rows: int | None = None, split: Words | None = None
    ) -> None:
        n_rows = n_rows or len(fields[0].codes)
        self.nats = float(np.log(n_rows + UNSEEN))  # that single out one row
        words, has_word = split or Words.of(fields)
        spelling = trigrams_of(words)
        ends = np.cumsum([len(field.values) for field in fields])
        in_texts = in_others = sparse.csr_matrix((len(fields[0].codes), len(words)), dtype="f4")
        is_copy = codes_frame(fields)[:n_rows].duplicated().to_numpy()
        self.columns = []
        for field, end in zip(fields, ends, strict=True):
            own = has_word[end - len(field.values) : end]
            self.columns.append(column := ColumnComparison(field, own, spelling, is_copy))
            rows = own[field.codes]
            if field.kind == "text":
                length = rows.indptr[n_rows] / max(1, n_rows * column.filled)
                in_texts = in_texts + rows / np.sqrt(max(1, length), dtype="f4")
            else:
                in_others = in_others + rows
        texts = [field for field in fields if field.kind == "text"]
        self._model_numbers = ModelNumbers(texts, in_texts, words, n_rows)
        self.words = binary(in_texts + in_others)
        # A trigram in a column of codes is not that of a house number or a size in a text.
        self.trigrams = _trigrams_side_by_side([in_texts, in_others], spelling)

        is_plain = np.fromiter(map(str.isalpha, words), bool) & (holders(self.words, n_rows) > 0)
        is_numeric = np.r_[~(is_plain @ spelling), np.zeros(spelling.shape[1], bool)]
        self._word_rarity, weights = rarity(self.words, n_rows), rarity(self.trigrams, n_rows)
        self._word_squares = self._word_rarity**2
        self._weights = np.column_stack([weights, weights * is_numeric, weights**2])
        parts = blocks(self.trigrams.shape[0], 1, _ROWS_AT_ONCE)
        self._totals = np.vstack([self.trigrams[part] @ self._weights for part in parts])
        self._word_totals = self.words @ self._word_squares

    def compare(self, i: Array, j: Array) -> dict[str, Array]:
        shared = self.trigrams[i].multiply(self.trigrams[j]) @ self._weights
        lesser = np.minimum(self._totals[i], self._totals[j])
        lacking = ((lesser - shared) / lesser.clip(_TINY)).clip(0)
        first, second = self.words[i], self.words[j]
        both = first.multiply(second)
        found, missed = self._model_numbers.compare(i, j)
        return {
            "trigrams": _cosine(shared[:, 2], self._totals[:, 2], i, j),
            "words": _cosine(both @ self._word_squares, self._word_totals, i, j),
            "lacking": lacking[:, 0],
            "other_numbers": lacking[:, 1],
            "other_words": np.minimum(self._rarest(first - both), self._rarest(second - both)),
            "model_number": found,
            "other_model_number": missed,
        }

    def _rarest(self, words: sparse.csr_matrix) -> Array:
        """Of each row, where a word that only one row has is about 1."""
        found, has_any = np.zeros(words.shape[0], np.float32), np.diff(words.indptr) > 0
        if words.nnz:
            rarities = self._word_rarity[words.indices]
            found[has_any] = np.maximum.reduceat(rarities, words.indptr[:-1][has_any])
        return found / np.float32(1 + self.nats)


def _trigrams_side_by_side(
    sides: list[sparse.csr_matrix], spelling: sparse.csr_matrix
) -> sparse.csr_matrix:
    def of_rows(part: slice) -> sparse.csr_matrix:
        found = sparse.hstack([words[part].astype(bool) @ spelling for words in sides], "csr")
        return found.tocsc().tocsr()  # which sorts each row, in linear time

    parts = blocks(sides[0].shape[0], 1, _ROWS_AT_ONCE)
    return sparse.vstack([*map_blocks(of_rows, parts, "Spelling out the records", here=True)])


def _cosine(shared: Array, squares: Array, i: Array, j: Array) -> Array:
    return shared / np.sqrt(squares[i] * squares[j]).clip(_TINY)
