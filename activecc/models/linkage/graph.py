"""The candidate pairs with their signals, and the part of them that questions come from."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit

from activecc._arrays import Array
from activecc._pairs import pair_keys
from activecc.models.fields import FieldTable
from activecc.models.linkage.agglomeration import components
from activecc.models.linkage.blocking import blocked_pairs
from activecc.models.linkage.contents import Contents
from activecc.models.linkage.incidental import incidental_columns
from activecc.models.linkage.neighbours import nearest_pairs
from activecc.models.linkage.prior import prior_of
from activecc.models.linkage.signals import Comparison
from activecc.models.linkage.terms import Words

_SEARCHED_IN_FULL = 10_000  # rows
WORKING_PAIRS = 80_000
_DOUBTED_PAIRS = 3_000  # around which the working set of a larger table is drawn
_LARGEST_SHARE = 0.02  # of the working set, for one thing


@dataclass(frozen=True)
class Graph:
    """Some `rows` in rising order, and `pairs` of places among them, with their `signals`."""

    rows: Array
    pairs: Array
    signals: Array

    @cached_property
    def _keys(self) -> pd.Index:
        return pd.Index(pair_keys(self.rows[self.pairs]))

    def find(self, pairs: Array) -> Array:
        """The place of each pair of the table's rows, or −1."""
        return self._keys.get_indexer(pair_keys(pairs)) if len(pairs) else np.empty(0, np.intp)

    def among(self, is_wanted: Array) -> Graph:
        is_inside, place = is_wanted[self.pairs].all(axis=1), np.cumsum(is_wanted) - 1
        return Graph(self.rows[is_wanted], place[self.pairs[is_inside]], self.signals[is_inside])


class CandidatePairs:
    """All that is known of a table before any answer."""

    def __init__(self, table: FieldTable, seed: int, askable: Array | None) -> None:
        self.table, self._seed, self._askable = table, seed, askable
        contents, pairs = _contents_and_pairs(table)
        self.comparison = Comparison(
            table, contents, pairs, incidental_columns(contents, pairs, len(table))
        )
        self.whole = Graph(np.arange(len(table)), pairs, self.comparison.first)
        self.prior = prior_of(self.comparison, pairs)

    @cached_property
    def working(self) -> Graph:
        """All of a small table. Of a large one, doubtful pairs and the rows linked to them."""
        whole = self.whole
        if len(whole.pairs) <= WORKING_PAIRS:
            return whole
        odds = self.prior.odds(whole.signals)
        doubt = expit(odds) * expit(-odds) + 1e-9
        if self._askable is not None:
            doubt *= np.where(np.isin(whole.pairs, self._askable).all(axis=1), 1, 1e-20)
        turn = np.random.default_rng(self._seed).exponential(size=len(odds)) / doubt
        doubted = whole.pairs[np.argsort(turn)[:_DOUBTED_PAIRS]].ravel()
        linked = components(whole.pairs[odds > 0], len(whole.rows))
        n_pairs = np.bincount(linked[whole.pairs].ravel(), minlength=len(linked)) / 2
        # The things come whole and in turn, while there is room. A huge one would take it all.
        things = pd.unique(linked[doubted])
        is_huge = n_pairs > _LARGEST_SHARE * WORKING_PAIRS
        things = things[~is_huge[things]]
        things = things[n_pairs[things].cumsum() <= WORKING_PAIRS]
        is_wanted = np.isin(linked, things)
        is_wanted[doubted[is_huge[linked[doubted]]]] = True
        return whole.among(is_wanted)

    def signals(self, pairs: Array) -> Array:
        """Of any pairs of rows."""
        at = self.working.find(pairs)
        found = np.empty((len(pairs), self.whole.signals.shape[1]), np.float32)
        found[at >= 0] = self.working.signals[at[at >= 0]]
        if (at < 0).any():
            found[at < 0] = self.comparison.signals(pairs[at < 0])
        return found

    def marks(self, rows: Array) -> Array:
        """A bit for each row's list. The lowest bit is left for the keepers of people's groups."""
        if (sources := self.table.sources) is None:
            return np.zeros(len(rows), np.int64)
        bits = [2 << source for source in range(sources.max() + 1)]
        return np.array(bits, np.int64 if bits[-1] < 1 << 63 else object)[sources[rows]]


def _contents_and_pairs(table: FieldTable) -> tuple[Contents, Array]:
    if len(table) <= _SEARCHED_IN_FULL:
        contents = Contents(table.fields)
        return contents, nearest_pairs(table, contents.trigrams)
    words = Words.of(table.fields)
    pairs = blocked_pairs(table, words)
    return Contents(table.fields, split=words), pairs
