"""Average linkage on the log odds of the candidate pairs, under constraints.

Rows first join into *parts*, by their odds alone. A must-link ties two whole parts into one
cluster, and a cannot-link stops the weakest join between its rows. So an answer on two records
speaks for the other spellings of both.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from activecc._arrays import Array
from activecc._pairs import distinct_pairs, pair_keys

_TIE_BITS = 32


class Rules(NamedTuple):
    """Pairs of rows that go `together` and `apart`. Rows whose `marks` share a bit stay apart."""

    together: Array
    apart: Array
    marks: Array


class Round(NamedTuple):
    """Joins made at once. Each `ended` part goes into the `kept` one, which is no smaller."""

    kept: Array
    ended: Array
    odds: Array
    sizes: Array  # of both parts
    were_tied: Array


@dataclass(frozen=True)
class Dendrogram:
    """Parts and clusters go by the number of one of their rows.

    Attributes
    ----------
    parts, clusters : for each row
    marks : by cluster, those of all its rows
    degrees : by part, how many candidates its rows have
    join_of : for each pair, the number of the join that put its rows in one part, or −1
    """

    parts: Array
    clusters: Array
    marks: Array
    degrees: Array
    rounds: list[Round]
    join_of: Array

    @property
    def joins(self) -> Round:
        none = np.empty(0, np.intp)
        first = Round(none, none, np.empty(0), none.reshape(0, 2), none > 0)
        return Round(*map(np.concatenate, zip(first, *self.rounds, strict=True)))


def agglomerate(pairs: Array, odds: Array, rules: Rules) -> Dendrogram:
    """Each round joins the parts that are each other's best, while their mean odds are above 0."""
    n_rows = len(rules.marks)
    parts, sizes = np.arange(n_rows), np.ones(n_rows, np.intp)
    clusters = components(rules.together, n_rows)
    marks = rules.marks.copy()
    np.bitwise_or.at(marks, clusters[rules.together], rules.marks[rules.together])
    reach = components(pairs[odds > 0], n_rows)
    live = np.flatnonzero(np.equal(*reach[pairs].T))
    ends, totals = pairs[live], odds[live]
    counts: Array = np.ones(len(live))
    link_of, join_of = np.arange(len(live)), np.full(len(pairs), -1)
    rounds: list[Round] = []
    n_joins = 0
    degrees = np.bincount(pairs.ravel(), minlength=n_rows)
    while True:
        means = link_odds(totals, counts, ends, sizes, degrees)
        hopeful = np.flatnonzero(means > 0)
        sides = clusters[ends[hopeful]]
        is_free = _are_free(sides, marks, clusters[rules.apart])
        hopeful, sides = hopeful[is_free], sides[is_free]
        if not len(hopeful):
            return Dendrogram(parts, clusters, marks, degrees, rounds, join_of)
        best = hopeful[_mutually_best(sides, means[hopeful], ends[hopeful], n_rows)]

        two = ends[best]
        kept, ended = np.where((np.diff(sizes[two]) > 0), two[:, ::-1], two).T
        into, out_of = clusters[kept], clusters[ended]
        rounds.append(
            Round(kept, ended, means[best], np.c_[sizes[kept], sizes[ended]], into == out_of)
        )
        sizes[kept] += sizes[ended]
        degrees[kept] += degrees[ended]
        marks[into] |= marks[out_of]
        parts, clusters = _renamed(parts, ended, kept), _renamed(clusters, out_of, into)

        number = np.full(len(ends), -1)
        number[best], n_joins = n_joins + np.arange(len(best)), n_joins + len(best)
        join_of[live] = number[link_of]
        # A link can never be joined once nothing around it can.
        is_active = np.zeros(n_rows, bool)
        is_active[reach[ends[hopeful, 0]]] = True
        stays = (number < 0) & is_active[reach[ends[:, 0]]]
        new, ends = distinct_pairs(parts[ends[stays]])
        totals, counts = np.bincount(new, totals[stays]), np.bincount(new, counts[stays])
        goes_on = stays[link_of]
        live, link_of = live[goes_on], new[(np.cumsum(stays) - 1)[link_of[goes_on]]]


def link_odds(totals: Array, counts: Array, ends: Array, sizes: Array, degrees: Array) -> Array:
    """The mean odds of a link's candidate pairs, times the share of its pairs that are candidates.

    Else a few look-alikes would chain large things together. A row has only so many candidates.
    """
    a, b = ends.T
    possible = np.minimum(sizes[a] * sizes[b], np.minimum(degrees[a], degrees[b]))
    return totals / counts + np.log(counts / possible)


def _are_free(sides: Array, marks: Array, apart: Array) -> Array:
    """For each two clusters, whether no rule keeps them apart."""
    first, second = sides.T
    is_free = (marks[first] & marks[second]) == 0
    if len(apart):
        is_free &= ~pd.Index(pair_keys(sides)).isin(pair_keys(apart))
    return is_free | (first == second)


def components(pairs: Array, n_rows: int) -> Array:
    """For each row, the first row of its connected component."""
    graph = sparse.csr_matrix((np.ones(len(pairs), bool), tuple(pairs.T)), (n_rows, n_rows))
    count, labels = connected_components(graph, directed=False)
    first = np.empty(count, np.intp)
    first[labels[::-1]] = np.arange(n_rows)[::-1]
    return first[labels]


def _mutually_best(sides: Array, means: Array, ends: Array, n_rows: int) -> Array:
    # Ties fall by a hash, or a chain of equal records would take a round for each.
    # The bits of positive floats are in the order of their values.
    noise = pd.util.hash_array(pair_keys(ends)) >> np.uint64(_TIE_BITS + 1)
    rank = means.astype(np.float32).view(np.int32).astype(np.int64) << _TIE_BITS | noise.astype(int)
    best = np.full(n_rows, -1)
    np.maximum.at(best, sides.ravel(), rank.repeat(2))
    return (best[sides[:, 0]] == rank) & (best[sides[:, 1]] == rank)


def _renamed(labels: Array, old: Array, new: Array) -> Array:
    names = np.arange(len(labels))
    names[old] = new
    return names[labels]
