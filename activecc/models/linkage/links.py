"""Every decision of a clustering, with the chance that it is wrong and the pairs at stake."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit

from activecc._arrays import Array
from activecc._pairs import distinct_pairs, pair_keys
from activecc.models.linkage.agglomeration import (
    Rules,
    agglomerate,
    link_odds,
)

_SUREST = 6.0  # the log odds of a link by its looks alone, so that two answers outweigh any


class Links:
    """A link is all the pairs between two parts: those that were joined, and then those left.

    `pairs` are places among the `rows`, and `voted` is what the answers add to their `pair_odds`.

    Attributes
    ----------
    link_of : for each pair
    odds : for each link, the log odds that its two sides are one thing
    is_joined : whether they are in one cluster
    reach : the pairs of rows between them
    """

    def __init__(
        self, rows: Array, pairs: Array, pair_odds: Array, voted: Array, rules: Rules
    ) -> None:
        self.rows, self.pairs, self.pair_odds = rows, pairs, pair_odds
        self.dendrogram = tree = agglomerate(pairs, pair_odds, rules)
        joins, is_left = tree.joins, tree.join_of < 0
        left, self._ends = distinct_pairs(tree.parts[pairs[is_left]])
        self._n_joins = len(joins.odds)
        self.link_of = tree.join_of.copy()
        self.link_of[is_left] = self._n_joins + left

        sides = tree.clusters[self._ends]
        is_tied = np.equal(*sides.T)
        self.is_joined = np.r_[np.ones(self._n_joins, bool), is_tied]
        of_part, of_cluster = (np.bincount(x, None, len(rows)) for x in (tree.parts, tree.clusters))
        self._sizes = np.where(is_tied[:, None], of_part[self._ends], of_cluster[sides])
        self.reach = np.multiply(*np.vstack([joins.sizes, self._sizes]).T)

        totals, counts = np.bincount(left, pair_odds[is_left]), np.bincount(left)
        by_looks = np.r_[joins.odds, link_odds(totals, counts, self._ends, of_part, tree.degrees)]
        self.odds = by_looks.clip(max=_SUREST) + self._by_answers(voted, joins.were_tied)

    def _by_answers(self, voted: Array, were_tied: Array) -> Array:
        """What was said of two clusters holds for all their parts, and a tie for all it ties."""
        tree, said = self.dendrogram, np.flatnonzero(voted)
        odds = np.bincount(self.link_of[said], voted[said], len(self.is_joined)).astype(float)
        is_tied = self.is_joined[self._n_joins :]
        is_implied = np.r_[were_tied, is_tied] & (odds == 0)
        odds[is_implied] = np.median(np.abs(voted[said])) if len(said) else 0
        sides = tree.clusters[self._ends[~is_tied]]
        between = pd.Series(voted[said]).groupby(pair_keys(tree.clusters[self.pairs[said]])).sum()
        is_barred = (tree.marks[sides[:, 0]] & tree.marks[sides[:, 1]]) != 0
        across = between.reindex(pair_keys(sides), fill_value=0)
        odds[~self.is_joined] = np.where(is_barred, -np.inf, across)
        return odds

    @cached_property
    def doubt(self) -> Array:
        """The chance that each link is decided wrongly."""
        return expit(np.where(self.is_joined, -self.odds, self.odds))

    def confidence(self) -> Array:
        """For each row, by the most doubtful link at which it is on the side that would move."""
        tree, n_joins = self.dendrogram, self._n_joins
        is_lesser = self._sizes <= self._sizes[:, ::-1]
        doubt = np.broadcast_to(self.doubt[n_joins:, None], is_lesser.shape)
        is_tied = self.is_joined[n_joins:, None]
        of_part, of_cluster = np.zeros((2, len(tree.parts)))
        np.maximum.at(of_part, self._ends[is_lesser & is_tied], doubt[is_lesser & is_tied])
        is_open = is_lesser & ~is_tied
        np.maximum.at(of_cluster, tree.clusters[self._ends[is_open]], doubt[is_open])
        for kept, ended, _, sizes, _ in reversed(tree.rounds):
            own, n_joins = self.doubt[n_joins - len(kept) : n_joins], n_joins - len(kept)
            of_part[ended] = np.maximum(of_part[kept], own)
            of_part[kept] = np.where(np.equal(*sizes.T), of_part[ended], of_part[kept])
        return (1 - of_part) * (1 - of_cluster[tree.clusters])
