"""What speaks for and against two records being one thing, as numbers of about the size of 1."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array, blocks
from activecc._blockwise import map_blocks
from activecc.models.fields import FieldTable
from activecc.models.linkage.columns import swapped
from activecc.models.linkage.contents import Contents
from activecc.models.linkage.rivals import Neighbourhoods, Rivals

Signals = dict[str, Array]

_PAIRS_AT_ONCE = 50_000
_ENOUGH = 0.75  # of the columns, or of what it takes to single out a row
_BEYOND_CHANCE = 3.0  # nats more than it takes, as one word is not enough even if it is unique
_RANKED = ("likeness", "words", "columns")


class Comparison:
    """Compares any pairs of a table's rows. A pair's signals depend on its rivals among `pairs`.

    An `incidental` column counts only as far as answers give its own two signals a weight.

    Attributes
    ----------
    names : of the signals. Each column has two of its own at the end
    first : the signals of the `pairs`
    """

    def __init__(
        self, table: FieldTable, contents: Contents, pairs: Array, incidental: Array
    ) -> None:
        self.table, self._contents, self.columns = table, contents, contents.columns
        self.incidental = incidental
        self._entropy = np.array([[column.entropy] for column in self.columns], np.float32) + 1e-3
        own = list(self._own(pairs[:0]))
        relative = ["behind", "ahead", "words_behind", "words_ahead", "columns_ahead", "neighbours"]
        self.names = relative + own
        first = np.empty((len(pairs), len(self.names)), np.float32)
        parts = list(blocks(len(pairs), 1, _PAIRS_AT_ONCE))
        found = map_blocks(self._own_rows, [pairs[at] for at in parts], "Comparing similar records")
        for part, rows in zip(parts, found, strict=True):
            first[part, len(relative) :] = rows
        ranked = {name: first[:, self.names.index(name)].copy() for name in _RANKED}
        self._rivals = Rivals(pairs, ranked, len(table), table.sources)
        self._neighbourhoods = Neighbourhoods(pairs, ranked["likeness"], len(table))
        first[:, : len(relative)] = np.array([*self._relative(pairs, ranked).values()]).T
        self.first = first  # only now, or it would have gone to the workers

    def _own_rows(self, pairs: Array) -> Array:
        return np.array([*self._own(pairs).values()]).T

    def signals(self, pairs: Array) -> Array:
        own = self._own(pairs)
        return np.column_stack([*self._relative(pairs, own).values(), *own.values()])

    def _relative(self, pairs: Array, own: Signals) -> Signals:
        leads = self._rivals.leads(pairs, own)
        return {
            "behind": leads["likeness"].clip(max=0).mean(axis=0),
            "ahead": leads["likeness"].clip(0).mean(axis=0),
            "words_behind": leads["words"].clip(max=0).mean(axis=0),
            "words_ahead": leads["words"].clip(0).mean(axis=0),
            "columns_ahead": leads["columns"].clip(0).mean(axis=0),
            "neighbours": self._neighbourhoods.overlap(pairs),
        }

    def by_column(self, pairs: Array) -> tuple[Array, Array, Array, Array]:
        """Columns by pairs: if both have a value, the likeness, and the lesser value's rarity.

        Rarity is given twice: as the value's surprisal, and as the information of its words.
        """
        is_known, likeness, surprisal, information = np.zeros(
            (4, len(self.columns), len(pairs)), np.float32
        )
        for n, column in enumerate(self.columns):
            a, b = column.field.codes[pairs.T]
            is_known[n], likeness[n] = (a > 0) & (b > 0), column.likeness(a, b)
            surprisal[n] = np.minimum(column.surprisal[a], column.surprisal[b])
            information[n] = np.minimum(column.information[a], column.information[b])
        texts = [n for n, column in enumerate(self.columns) if column.field.kind == "text"]
        elsewhere = swapped([self.columns[n] for n in texts], pairs) * is_known[texts]
        likeness[texts] = np.maximum(likeness[texts], elsewhere)
        return is_known, likeness, surprisal, information

    def _own(self, pairs: Array) -> Signals:
        is_known, likeness, surprisal, information = self.by_column(pairs)
        counts = ~self.incidental[:, None]
        found = self._contents.compare(*pairs.T)
        found |= self._agreement(is_known * counts, likeness * counts, surprisal)
        found["likeness"] = (found["trigrams"] + found["columns"]) / 2
        found["thin"] = self._thinness(is_known, information)
        is_equal = [np.equal(*column.field.codes[pairs.T]) for column in self.columns]
        found["copies"] = np.all(is_equal, axis=0) & (found["thin"] == 0)
        found["offset"] = np.ones(len(pairs))
        for n in range(len(self.columns)):  # centred, so that a gap lies between the two sides
            found[f"likeness {n}"] = likeness[n] - 0.6 * is_known[n]
            found[f"equal {n}"] = (likeness[n] == 1) - 0.5 * is_known[n]
        return {name: values.astype(np.float32) for name, values in found.items()}

    def _agreement(self, is_known: Array, likeness: Array, surprisal: Array) -> Signals:
        columns, entropy = self.columns, self._entropy
        total = (is_known * entropy).sum(axis=0).clip(1e-6)
        # Sharing a value that is common in its column, such as a placeholder, says little.
        worth = np.minimum(entropy, surprisal)
        is_equal, conflict = likeness == 1, (is_known - likeness) ** 2
        telling = np.array([[column.telling] for column in columns], np.float32)
        kinds = np.array([[column.field.kind] for column in columns])
        n_known = is_known.sum(axis=0).clip(1)
        return {
            "columns": (likeness * worth).sum(axis=0) / total,
            "equal_columns": (is_equal * worth).sum(axis=0) / total,
            "other_name": (conflict * telling**2 * [[c.is_name] for c in columns]).max(axis=0),
            "other_date": (conflict * telling * (kinds == "date")).max(axis=0),
            "same_date": (is_equal * telling * (kinds == "date")).max(axis=0),
            "other_codes": (conflict * (kinds == "code")).sum(axis=0) / n_known,
        }

    def _thinness(self, is_known: Array, information: Array) -> Array:
        """How far two records lack both the usual columns and the words to single out a thing."""
        usual = self._entropy * [[column.filled + 1e-6] for column in self.columns]
        covered = (is_known * usual).sum(axis=0) / usual.sum()
        singling_out = (is_known * information).sum(axis=0) / (self._contents.nats + _BEYOND_CHANCE)
        return (_ENOUGH - np.maximum(covered, singling_out)).clip(0)
