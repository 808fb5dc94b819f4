"""Every decision of a clustering, with the chance that it is wrong and the pairs at stake."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit

from activecc._arrays import Array
from activecc.models.linkage.agglomeration import Rules, agglomerate, distinct_pairs, pair_keys


class Links:
    """A link is all the pairs between two parts: those that were joined, and then those left.

    `voted` is what the answers add to the log odds of each of the `pairs`.

    Attributes
    ----------
    link_of : for each pair
    odds : for each link, the log odds that its two sides are one thing
    is_joined : whether they are in one cluster
    reach : the pairs of rows between them
    """

    def __init__(self, pairs: Array, odds: Array, voted: Array, rules: Rules) -> None:
        self.dendrogram = tree = agglomerate(pairs, odds, rules)
        joins, is_left = tree.joins, tree.join_of < 0
        left, self._ends = distinct_pairs(tree.parts[pairs[is_left]])
        self._n_joins = n_joins = len(joins.odds)
        self.link_of = tree.join_of.copy()
        self.link_of[is_left] = n_joins + left
        means = np.bincount(left, odds[is_left]) / np.bincount(left).clip(1)
        self.unvoted = np.r_[joins.odds, means]
        votes = np.bincount(self.link_of, voted, len(self.unvoted)).astype(float)  # also if empty

        sides = tree.clusters[self._ends]
        is_tied = np.equal(*sides.T)
        self.is_joined = np.r_[np.ones(n_joins, bool), is_tied]
        # What was said of two clusters holds for all their parts, and a tie for all that it ties.
        said = np.flatnonzero(voted)
        between = pd.Series(voted[said]).groupby(pair_keys(tree.clusters[pairs[said]])).sum()
        across = between.reindex(pair_keys(sides), fill_value=0).to_numpy()
        votes[~self.is_joined] = across[~is_tied]
        is_implied = np.r_[joins.were_tied, is_tied] & (votes == 0)
        votes[is_implied] = np.median(np.abs(voted[said])) if len(said) else 0
        is_marked = ~is_tied & ((tree.marks[sides[:, 0]] & tree.marks[sides[:, 1]]) != 0)
        votes[n_joins:][is_marked] = -np.inf
        self.odds = self.unvoted + votes

        n_rows = len(tree.parts)
        of_part, of_cluster = (
            np.bincount(by, minlength=n_rows) for by in (tree.parts, tree.clusters)
        )
        self._sizes = np.where(is_tied[:, None], of_part[self._ends], of_cluster[sides])
        self.reach = np.r_[joins.sizes.prod(axis=1), self._sizes.prod(axis=1)]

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
