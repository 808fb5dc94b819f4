"""How alike two rows are in one column, and how much their agreement says."""

from __future__ import annotations

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA, Prefix
from rapidfuzz.process import cpdist
from scipy import sparse

from activecc._arrays import Array
from activecc.models.fields import Field
from activecc.models.linkage.terms import UNSEEN, binary, cosines, unit_rows

_SHORT = 30  # letters. A longer text differs in its words rather than by typing errors
_RANDOM_PAIRS, _BY_CHANCE = 2_000, 0.95  # that quantile of their likeness counts as none
_LEAST_CHANCE = 0.3
_TELLING = 0.6  # the entropy from which a column counts in full, against that of unique values
_NEARLY = 0.8  # the likeness of numbers that hardly differ, and of values in each other's place
_ABBREVIATED = 0.6  # and that of a text and its start, such as an initial


class ColumnComparison:
    """`words` are those of each value, and `spelling` their trigrams.

    The first rows count, for each of which `is_copy` says if an earlier record is the same.

    Attributes
    ----------
    hashes : of the values
    surprisal : for each value, in nats. A record does not grow common by its own copies
    entropy : its mean over the rows that have a value
    information : a value's surprisal by its words, which can say more than that it is unique
    telling : up to 1, as the column has many values
    filled : the share of the rows that have one
    is_name : whether it holds texts that mostly have no digits, unlike an address
    """

    def __init__(
        self, field: Field, words: sparse.csr_matrix, spelling: sparse.csr_matrix, is_copy: Array
    ) -> None:
        self.field, self.hashes = field, pd.util.hash_array(field.values, categorize=False)
        n_rows = len(is_copy)
        counts = np.bincount(field.codes[:n_rows], minlength=len(field.values)).astype(np.float32)
        counts[0], n_all = 0, n_rows + UNSEEN
        originals = np.bincount(field.codes[:n_rows][~is_copy], minlength=len(counts))
        self.surprisal = np.log(n_all / originals.clip(1), dtype="f4") * (
            np.arange(len(counts)) > 0
        )
        self.entropy = float(counts @ self.surprisal / max(1, counts.sum()))
        self.telling = min(1, self.entropy / (_TELLING * float(np.log(n_all))))
        self.filled = float(counts.sum() / n_rows)
        self.information = np.sqrt(words @ np.log(n_all / (counts @ words).clip(1)) ** 2)

        # Drawn by value, so that the order of the rows does not matter.
        drawn = self._some_values(counts)
        self.is_name = field.kind == "text" and 2 * sum(map(_has_digit, drawn[0])) < drawn.shape[1]
        starts = drawn.astype(f"U{_SHORT}")
        unequal = starts[:, starts[0] != starts[1]]
        by_chance = np.quantile(_spelt_alike(*unequal), _BY_CHANCE) if unequal.size else 0
        self._by_chance = max(_LEAST_CHANCE, float(by_chance))
        if field.kind == "text":
            self._lengths = np.fromiter(map(len, field.values), int)
            self._has_words = np.diff(words.indptr) > 1
            trigrams = binary(words @ spelling)
            rarity = np.log(n_all / (1 + counts @ trigrams)) + 1
            self._vectors = unit_rows(trigrams, rarity)
        if field.kind == "date":
            swapped = [day[:4] + day[6:] + day[4:6] for day in field.values]
            self._swapped = pd.Index(field.values).get_indexer(swapped)

    def _some_values(self, counts: Array) -> Array:
        order = np.argsort(self.hashes)
        reached = np.cumsum(counts[order], dtype=float)
        draws = np.random.default_rng(0).random((2, _RANDOM_PAIRS)) * reached[-1]
        return self.field.values[order[np.searchsorted(reached, draws)]]

    def likeness(self, a: Array, b: Array) -> Array:
        """Of two arrays of codes: from 0, as beside a gap, to 1, which needs equal values."""
        found = ((a == b) & (a > 0)).astype(np.float32)
        differ = np.flatnonzero((a != b) & (a > 0) & (b > 0))
        compare = {"text": self._of_texts, "number": self._of_numbers, "date": self._of_dates}
        of_unequal = compare.get(self.field.kind, self._of_spellings)
        found[differ] = of_unequal(a[differ], b[differ]).clip(0, 0.99)
        return found

    def _of_spellings(self, a: Array, b: Array) -> Array:
        alike = _spelt_alike(self.field.values[a], self.field.values[b])
        return (alike - self._by_chance) / (1 - self._by_chance)

    def _of_texts(self, a: Array, b: Array) -> Array:
        found, lengths = np.zeros(len(a), np.float32), self._lengths[[a, b]]
        is_short = lengths.max(axis=0) <= _SHORT
        if is_short.any():
            first, second = (self.field.values[codes[is_short]].tolist() for codes in (a, b))
            is_start = cpdist(first, second, scorer=Prefix.similarity) == lengths.min(0)[is_short]
            spelt = self._of_spellings(a[is_short], b[is_short])
            found[is_short] = np.maximum(spelt, _ABBREVIATED * is_start)
        wordy = ~is_short | self._has_words[a] | self._has_words[b]
        found[wordy] = np.maximum(found[wordy], cosines(self._vectors, a[wordy], b[wordy]))
        return found

    def _of_numbers(self, a: Array, b: Array) -> Array:
        x, y = self.field.values[a].astype(float), self.field.values[b].astype(float)
        return _NEARLY * (1 - 2 * np.abs(x - y) / (np.abs(x) + np.abs(y)).clip(1e-300)).clip(0) ** 4

    def _of_dates(self, a: Array, b: Array) -> Array:
        return np.where(self._swapped[a] == b, _NEARLY, self._of_spellings(a, b))


def swapped(texts: list[ColumnComparison], pairs: Array) -> Array:
    """Columns by pairs: a likeness for values that the other row has in another column."""
    first, second = (np.array([c.hashes[c.field.codes[rows]] for c in texts]) for rows in pairs.T)
    found = np.zeros((len(texts), len(pairs)), np.float32)
    for own, others in ((first, second), (second, first)):
        for column, values in enumerate(own):
            found[column] += _NEARLY / 2 * (others == values).any(axis=0)
    return found


def _spelt_alike(first: Array, second: Array) -> Array:
    if not len(first):
        return np.empty(0, np.float32)
    return cpdist(first.tolist(), second.tolist(), scorer=OSA.normalized_similarity)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
