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
_CHANGED = 0.15  # how often a column differs entirely between two records of one thing
_TYPING = 6.0  # the nats that a likeness of 0 costs, where it has not
_ENOUGH = 0.75  # of the columns, or of what it takes to single out a row
_TELLING = 0.6  # the entropy from which a column counts in full, against that of unique values
_RANKED = ("likeness", "words", "columns")


class Comparison:
    """Compares any pairs of a table's rows. A pair's signals depend on its rivals among `pairs`.

    Attributes
    ----------
    names : of the signals. Each column has two of its own at the end
    first : the signals of the `pairs`
    """

    def __init__(self, table: FieldTable, contents: Contents, pairs: Array) -> None:
        self.table, self._contents, self._columns = table, contents, contents.columns
        self._nats = float(np.log(max(contents.n_rows, 2)))  # that single out one row
        self._entropy = np.array([column.entropy for column in self._columns], np.float32) + 1e-3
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
        """Columns by pairs: whether both have a value, their likeness, its weight of evidence
        (after Fellegi and Sunter 1969), and the information that they share."""
        is_known, likeness, surprisal, information = np.zeros(
            (4, len(self._columns), len(pairs)), np.float32
        )
        for n, column in enumerate(self._columns):
            a, b = column.field.codes[pairs.T]
            is_known[n], likeness[n] = (a > 0) & (b > 0), column.likeness(a, b)
            surprisal[n] = np.minimum(column.surprisal[a], column.surprisal[b])
            information[n] = np.minimum(column.information[a], column.information[b])
        texts = [n for n, column in enumerate(self._columns) if column.field.kind == "text"]
        elsewhere = swapped([self._columns[n] for n in texts], pairs) * is_known[texts]
        likeness[texts] = np.maximum(likeness[texts], elsewhere)
        as_typed = np.exp(likeness**2 * surprisal - _TYPING * (1 - likeness))
        evidence = np.log((1 - _CHANGED) * as_typed + _CHANGED) * is_known
        return is_known, likeness, evidence, likeness * information

    def _own(self, pairs: Array) -> Signals:
        found = self._contents.compare(*pairs.T)
        is_known, likeness, evidence, shared = self.by_column(pairs)
        entropy, columns = self._entropy[:, None], self._columns
        weight, is_equal = (is_known * entropy).sum(axis=0).clip(1e-6), likeness == 1
        conflict = (is_known - likeness) ** 2
        telling = (entropy / (_TELLING * self._nats)).clip(max=1)
        kinds = np.array([[column.field.kind] for column in columns])
        usual = entropy * np.array([[column.filled + 1e-6] for column in columns], np.float32)
        covered = (likeness * usual).sum(axis=0) / usual.sum()
        thin = (_ENOUGH - np.maximum(covered, shared.sum(axis=0) / self._nats)).clip(0)
        are_copies = np.all([np.equal(*column.field.codes[pairs.T]) for column in columns], axis=0)
        found["columns"] = (likeness * entropy).sum(axis=0) / weight
        found |= {
            "likeness": (found["trigrams"] + found["columns"]) / 2,
            "equal_columns": (is_equal * entropy).sum(axis=0) / weight,
            "evidence": np.arcsinh(evidence.sum(axis=0) / self._nats - 1),
            "other_name": (conflict * telling**2 * [[c.is_name] for c in columns]).max(axis=0),
            "other_date": (conflict * telling * (kinds == "date")).max(axis=0),
            "same_date": (is_equal * telling * (kinds == "date")).max(axis=0),
            "other_codes": (conflict * (kinds == "code")).sum(axis=0)
            / is_known.sum(axis=0).clip(1),
            "thin": thin,
            "copies": are_copies & (thin == 0),
            "offset": np.ones(len(pairs)),
        }
        for n in range(len(columns)):
            found[f"likeness {n}"] = likeness[n] - 0.6 * is_known[n]
            found[f"equal {n}"] = is_equal[n] - 0.5 * is_known[n]
        return {name: values.astype(np.float32) for name, values in found.items()}
