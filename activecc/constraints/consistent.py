"""Parts of a constraint set that can all hold, chosen greedily in an order of trust."""

from __future__ import annotations

from collections import defaultdict

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from activecc._arrays import Array
from activecc.constraints.colouring import colour
from activecc.errors import GaveUpError, InfeasibleError

_QUICK_SEARCH = 2_000


def components(n_rows: int, pairs: Array) -> Array:
    """The connected component of each row, for hot paths that cannot wait for a `Closure`."""
    graph = sparse.coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(n_rows, n_rows))
    return connected_components(graph, directed=False)[1]


def compact(pairs: Array) -> tuple[Array, Array]:
    """The rows in the order of first mention, and the pairs as positions among them."""
    rows, first, inverse = np.unique(pairs.ravel(), return_index=True, return_inverse=True)
    order = first.argsort()
    return rows[order], order.argsort()[inverse].reshape(-1, 2)


def group_graph(pairs: Array, must_link: Array) -> tuple[Array, Array, Array]:
    """The constrained rows, each one's must-link group, and the cannot-links between groups."""
    rows, ends = compact(pairs)
    group = components(len(rows), ends[must_link])
    return rows, group, group[ends[~must_link]]


class Relations:
    """What the closure settles, built from arrays: the loop needs it anew for each question."""

    def __init__(self, pairs: Array, must_link: Array) -> None:
        rows, group, apart = group_graph(pairs, must_link)
        self.group_of: dict[int, int] = dict(zip(rows.tolist(), group.tolist(), strict=True))
        self._apart = set((apart.min(axis=1).astype(np.int64) << 32 | apart.max(axis=1)).tolist())

    def settles(self, i: int, j: int) -> bool:
        g, h = self.group_of.get(i), self.group_of.get(j)
        if g is None or h is None:
            return False
        return g == h or (min(g, h) << 32 | max(g, h)) in self._apart


def has_conflict(pairs: Array, must_link: Array) -> bool:
    apart = group_graph(pairs, must_link)[2]
    return bool((apart[:, 0] == apart[:, 1]).any())


def needs_more_than(k: int, pairs: Array, must_link: Array) -> bool:
    """Whether a quick search proves that `k` clusters cannot satisfy a set free of conflicts."""
    try:
        colour(nx.Graph(group_graph(pairs, must_link)[2].tolist()), k, max_steps=_QUICK_SEARCH)
    except InfeasibleError:
        return True
    except GaveUpError:
        pass
    return False


def sift(pairs: Array, must_link: Array, order: Array) -> tuple[Array, Array]:
    """Take the constraints at the positions `order` in turn.

    Returns two masks: those that contradict no constraint accepted before them, and those among
    them that the earlier ones imply already.
    """
    accepted, implied = np.zeros((2, len(pairs)), bool)
    groups = nx.utils.UnionFind()
    apart: defaultdict[int, set[int]] = defaultdict(set)
    for n, (i, j), same in zip(
        order.tolist(), pairs[order].tolist(), must_link[order].tolist(), strict=True
    ):
        g, h = groups[i], groups[j]
        if g == h or h in apart[g]:
            accepted[n] = implied[n] = same == (g == h)
            continue
        accepted[n] = True
        if same:
            groups.union(g, h)
            root, absorbed = (g, h) if groups[g] == g else (h, g)
            for other in apart.pop(absorbed, ()):
                apart[other].remove(absorbed)
                apart[other].add(root)
                apart[root].add(other)
        else:
            apart[g].add(h)
            apart[h].add(g)
    return accepted, implied


def without_conflicts(pairs: Array, must_link: Array, doubt: Array, wanted: Array) -> Array:
    """The mask `wanted`, less the most doubtful constraint of each contradiction."""
    if not has_conflict(pairs[wanted], must_link[wanted]):
        return wanted
    # Among equals the later statement wins: people correct themselves.
    order = np.flatnonzero(wanted)[::-1]
    return sift(pairs, must_link, order[doubt[order].argsort(kind="stable")])[0]
