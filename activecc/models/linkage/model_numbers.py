"""The code in a record's texts that names its thing, such as a product's model number."""

from __future__ import annotations

import re

import numpy as np
from scipy import sparse

from activecc._arrays import Array
from activecc.models.fields import Field
from activecc.models.linkage.terms import UNSEEN, holders

# Not a measure, such as 500gb, nor a short number.
_CODE = re.compile(r"(?!\d{1,3}\D+$|\d{1,5}$)(?=.*\d).{4,}")
_LONG = 12  # letters, up to which a longer code is the likelier one


class ModelNumbers:
    """`prominence` has each row's words, counted for less in a column of many words."""

    def __init__(
        self, texts: list[Field], prominence: sparse.csr_matrix, words: Array, n_rows: int
    ) -> None:
        self._texts, n_all = texts, prominence.shape[0]
        used = np.flatnonzero(holders(prominence, n_all))
        codes = used[[not word.isalpha() and bool(_CODE.match(word)) for word in words[used]]]
        codes = codes[np.argsort(words[codes], kind="stable")]
        held = prominence[:, codes].tocoo()
        rarity = np.log((n_rows + UNSEEN) / holders(prominence, n_rows)[codes].clip(1))
        lengths = np.fromiter(map(len, words[codes]), int).clip(max=_LONG)
        order = np.lexsort((held.col, held.data * (1 + rarity + lengths / 100)[held.col]))
        rows, best = held.row[order], held.col[order]  # a row's last stays
        self._codes, self._weights = np.full(n_all, "", object), np.zeros(n_all, np.float32)
        self._codes[rows] = words[codes[best]]
        self._weights[rows] = (rarity[best] / np.log((n_rows + UNSEEN) / 2)).clip(max=1) ** 2

    def compare(self, i: Array, j: Array) -> tuple[Array, Array]:
        """How far a rare code of one row is found in the other, and how far such codes are not."""
        is_found = np.array([self._is_in(i, j), self._is_in(j, i)])
        weights = self._weights[[i, j]]
        return (weights * is_found).max(axis=0), (weights * ~is_found).sum(axis=0)

    def _is_in(self, rows: Array, others: Array) -> Array:
        """Also where the other has it in parts, or within a longer one."""
        is_found = (self._weights[rows] > 0) & (self._codes[rows] == self._codes[others])
        for field in self._texts:
            left = np.flatnonzero((self._weights[rows] > 0) & ~is_found)
            both = zip(
                self._codes[rows[left]], field.values[field.codes[others[left]]], strict=True
            )
            is_found[left] = [code in text.replace(" ", "") for code, text in both]
        return is_found
