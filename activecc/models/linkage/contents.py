"""What two whole records share, in whichever columns they have it."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from activecc._arrays import Array
from activecc.models.fields import Field
from activecc.models.linkage.columns import ColumnComparison
from activecc.models.linkage.model_numbers import ModelNumbers
from activecc.models.linkage.terms import binary, rarity, trigrams_of, words_of

_TINY = 1e-3


class Contents:
    """Each row's `words` and `trigrams`, and a comparison for each of the `columns`.

    What is rare or usual is judged by the first `n_rows` alone, since any others are new records.
    """

    def __init__(self, fields: tuple[Field, ...], n_rows: int | None = None) -> None:
        self.n_rows = n_rows = n_rows or len(fields[0].codes)
        has_word, words = words_of(np.concatenate([field.values for field in fields]))
        spelling = trigrams_of(words)
        ends = np.cumsum([len(field.values) for field in fields])
        by_value = [
            has_word[end - len(f.values) : end] for end, f in zip(ends, fields, strict=True)
        ]
        self.columns = [
            ColumnComparison(field, own, binary(own @ spelling), n_rows)
            for field, own in zip(fields, by_value, strict=True)
        ]
        in_texts = in_others = sparse.csr_matrix((len(fields[0].codes), len(words)), dtype="f4")
        for column, own in zip(self.columns, by_value, strict=True):
            rows = own[column.field.codes]
            if column.field.kind == "text":
                in_texts = in_texts + rows / np.sqrt(
                    max(1, rows.indptr[n_rows] / max(1, n_rows * column.filled)), dtype="f4"
                )
            else:
                in_others = in_others + rows
        texts = [field for field in fields if field.kind == "text"]
        self._model_numbers = ModelNumbers(texts, in_texts, words, n_rows)
        self.words = binary(in_texts + in_others)
        # A trigram in a column of codes is not that of a house number or a size in a text.
        self.trigrams = binary(sparse.hstack([in_texts @ spelling, in_others @ spelling], "csr"))

        is_plain = np.array([word.isalpha() for word in words], np.float32)
        is_plain *= np.bincount(self.words[:n_rows].indices, minlength=len(words)) > 0
        is_numeric = np.r_[is_plain @ spelling == 0, np.zeros(spelling.shape[1], bool)]
        self._word_rarity, weights = rarity(self.words, n_rows), rarity(self.trigrams, n_rows)
        self._weights = np.column_stack([weights, weights * is_numeric, weights**2])
        self._totals = self.trigrams @ self._weights
        self._word_totals = self.words @ self._word_rarity**2

    def compare(self, i: Array, j: Array) -> dict[str, Array]:
        shared = self.trigrams[i].multiply(self.trigrams[j]) @ self._weights
        lesser = np.minimum(self._totals[i], self._totals[j])
        lacking = ((lesser - shared) / lesser.clip(_TINY)).clip(0)
        first, second = self.words[i], self.words[j]
        both = first.multiply(second)
        found, missed = self._model_numbers.compare(i, j)
        return {
            "trigrams": _cosine(shared[:, 2], self._totals[:, 2], i, j),
            "words": _cosine(both @ self._word_rarity**2, self._word_totals, i, j),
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
        return found / np.float32(1 + np.log(self.n_rows))


def _cosine(shared: Array, squares: Array, i: Array, j: Array) -> Array:
    return shared / np.sqrt(squares[i] * squares[j]).clip(_TINY)
