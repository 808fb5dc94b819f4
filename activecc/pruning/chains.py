"""A short contradiction that a constraint is part of, in a set that may hold many."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import islice

import networkx as nx

from activecc.constraints import Constraint, ConstraintSet

_MOST_SEARCHES = 32


class ChainFinder:
    """Finds chains of rows among the `stated` constraints."""

    def __init__(self, stated: ConstraintSet) -> None:
        self._stated = stated

    def against(self, c: Constraint) -> tuple[tuple[int, ...], int | None] | None:
        """The rows from one end of `c` to the other, and which step, if any, is a cannot-link."""
        closure = self._stated.closure_graph
        if closure.conflict_in_group_of(c.i) is None or not closure.relation(c.i, c.j):
            return None
        if not c.must_link:
            return closure.chain(c.i, c.j), None
        return self._across_one(c.i, c.j)

    def _across_one(self, i: int, j: int) -> tuple[tuple[int, ...], int] | None:
        """A path that meets a row twice has only gone round some other contradiction.

        So the search is repeated with that row barred before the cannot-link, and then past it.
        """
        searches = [[(i, True), (j, False)]]
        for barred in islice(searches, _MOST_SEARCHES):
            graph = nx.restricted_view(self._crossings, barred, [])
            with suppress(nx.NetworkXNoPath):
                rows, is_past = zip(*nx.shortest_path(graph, (i, False), (j, True)), strict=True)
                row, times = Counter(rows).most_common(1)[0]
                if times == 1:
                    return rows, is_past.index(True) - 1
                searches += [[*barred, (row, side)] for side in (False, True)]
        return None

    @cached_property
    def _crossings(self) -> nx.DiGraph:
        """Each row before and past a cannot-link, so that a path from one to the other has one."""
        graph = nx.DiGraph()
        for (i, j), must_link in zip(
            self._stated.pairs.tolist(), self._stated.must_link.tolist(), strict=True
        ):
            for before, after in ((False, False), (True, True)) if must_link else ((False, True),):
                graph.add_edges_from([((i, before), (j, after)), ((j, before), (i, after))])
        return graph
