"""What speaks for and against two records being one thing, as numbers."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import sparse

from activecc._arrays import Array
from activecc.models.fields import Evidence, FieldTable
from activecc.models.linkage.neighbours import nearest_pairs
from activecc.models.linkage.regression import Weights
from activecc.models.linkage.terms import binary, cosines, rarity, trigrams_of, unit_rows, words_of


class Comparison:
    """A table's candidate `pairs`, the `signals` of any pairs, and the `prior` on their weights."""

    def __init__(self, table: FieldTable) -> None:
        self.table, fields = table, table.fields
        has_word, words = words_of(np.concatenate([field.values for field in fields]))
        has_trigram = binary(has_word @ trigrams_of(words))
        starts = np.cumsum([0, *(len(field.values) for field in fields)])
        each = [has_trigram[at + field.codes] for at, field in zip(starts, fields, strict=False)]
        self._each = [unit_rows(terms, rarity(terms)) for terms in each]
        whole = binary(sparse.csr_matrix(sum(each)))
        self._whole = unit_rows(whole, rarity(whole))
        self.pairs = self._candidates()
        mean = np.r_[-12, 18, np.zeros(len(fields))]
        self.prior = Weights(mean, np.diag(np.r_[3.0, 3, np.full(len(fields), 2)] ** 2))

    def _candidates(self) -> Array:
        if self.table.sources is not None:
            return nearest_pairs(self._whole, self.table.sources)
        codes = pd.DataFrame({n: field.codes for n, field in enumerate(self.table.fields)})
        record = codes.groupby(list(codes), sort=False).ngroup().to_numpy()
        order = np.argsort(record, kind="stable")
        is_copy = np.r_[False, np.diff(record[order]) == 0]
        distinct = order[~is_copy]
        copies = np.column_stack([np.roll(order, 1)[is_copy], order[is_copy]])
        return np.vstack([distinct[nearest_pairs(self._whole[distinct], None)], copies])

    def signals(self, pairs: Array) -> Array:
        i, j = pairs.T
        found = [np.ones(len(i), np.float32), cosines(self._whole, i, j)]
        for field, vectors in zip(self.table.fields, self._each, strict=True):
            is_known = (field.codes[i] > 0) & (field.codes[j] > 0)
            found.append((cosines(vectors, i, j) - np.float32(0.6)) * is_known)
        return np.column_stack(found)

    def explain(self, i: int, j: int, weights: Array) -> list[Evidence]:
        signals = self.signals(np.array([[i, j]]))[0]
        found = []
        for field, signal, weight in zip(self.table.fields, signals[2:], weights[2:], strict=True):
            a, b = field.codes[[i, j]]
            likeness = None if not (a and b) else 1.0 if a == b else min(float(signal) + 0.6, 0.99)
            share = weight + weights[1] / len(self.table.fields)
            found.append(Evidence(field.name, likeness, float(signal * share)))
        return found
