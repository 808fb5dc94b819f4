"""Parts of a constraint set that can all hold, chosen greedily in an order of trust."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

import networkx as nx
import numpy as np

from activecc._arrays import Array
from activecc.constraints.closure import Closure
from activecc.constraints.colouring import colour
from activecc.constraints.constraint_set import ConstraintSet
from activecc.errors import GaveUpError, InfeasibleError

_QUICK_SEARCH = 2_000


def needs_more_than(k: int, closure: Closure) -> bool:
    """Whether a quick search proves that `k` clusters cannot satisfy a set free of conflicts."""
    try:
        colour(closure.sorted_apart(), k, max_steps=_QUICK_SEARCH)
    except InfeasibleError:
        return True
    except GaveUpError:
        pass
    return False


def sift(
    pairs: Array, must_link: Array, order: Array, distinct: Iterable[int] = ()
) -> tuple[Array, Array]:
    """Take the constraints at the positions `order` in turn. None may link two `distinct` rows.

    Returns two masks: those that contradict no constraint accepted before them, and those among
    them that the earlier ones imply already.
    """
    accepted, implied = np.zeros((2, len(pairs)), bool)
    groups = nx.utils.UnionFind()
    apart: defaultdict[int, set[int]] = defaultdict(set)
    marked = set(distinct)
    for n, (i, j), same in zip(
        order.tolist(), pairs[order].tolist(), must_link[order].tolist(), strict=True
    ):
        g, h = groups[i], groups[j]
        if g == h or h in apart[g] or (same and g in marked and h in marked):
            accepted[n] = implied[n] = same == (g == h)
            continue
        accepted[n] = True
        if same:
            groups.union(g, h)
            root, absorbed = (g, h) if groups[g] == g else (h, g)
            if absorbed in marked:
                marked.add(root)
            for other in apart.pop(absorbed, ()):
                apart[other].remove(absorbed)
                apart[other].add(root)
                apart[root].add(other)
        else:
            apart[g].add(h)
            apart[h].add(g)
    return accepted, implied


def without_conflicts(
    constraints: ConstraintSet, doubt: Array, wanted: Array, distinct: Sequence[int] = ()
) -> Array:
    """The mask `wanted`, less the most doubtful constraint of each contradiction.

    A chain of must-links between two `distinct` rows counts as one.
    """
    closure = constraints.closure_graph
    are_distinct = len(set(closure.groups_of(np.array(distinct)).tolist())) == len(distinct)
    if are_distinct and not closure.conflicting:
        return wanted
    # Among equals the later statement wins: people correct themselves.
    order = np.flatnonzero(wanted)[::-1]
    order = order[doubt[order].argsort(kind="stable")]
    return sift(constraints.pairs, constraints.must_link, order, distinct)[0]
