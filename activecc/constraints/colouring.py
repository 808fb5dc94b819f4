"""Can k clusters keep the cannot-links apart? That is graph colouring, and NP-complete."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count
from typing import Any

import networkx as nx
import numpy as np

from activecc._arrays import Array, Seed, as_generator
from activecc.errors import GaveUpError, InfeasibleError

MAX_STEPS = 50_000
_CLIQUE_STARTS = 50


def colour(
    graph: nx.Graph,
    k: int,
    *,
    hint: Mapping[Any, int] | None = None,
    max_steps: int = MAX_STEPS,
    random_state: Seed = 0,
) -> dict[Any, int]:
    """Give each node one of `k` colours, so that no edge joins two nodes of one colour.

    Parameters
    ----------
    graph : the cannot-links between must-link groups
        Error messages call its nodes rows, so name each group by one of its rows.
    k : int
    hint : a colour for some or all nodes, from which the search starts
    max_steps : int
        The effort for each hard part of the graph, beyond a few steps for each of its nodes.
    random_state : int

    Raises
    ------
    InfeasibleError
        It is proven that there is no such colouring.
    GaveUpError
        The search found neither a colouring nor a proof.
    """
    hint, rng = hint or {}, as_generator(random_state)
    for node in nx.nodes_with_selfloops(graph):
        raise _infeasible(k, [node], "hold a cannot-link within one group")
    core, peeled = _peel(graph, k)
    colours: dict[Any, int] = {}
    undecided = 0
    for members in nx.connected_components(core):
        nodes = sorted(members, key=lambda node: -len(core[node]))
        found = _colour_part(core, nodes, k, hint, max_steps, rng)
        if found is None:
            undecided += len(nodes)  # go on: another part may still give a proof
        else:
            colours.update(zip(nodes, found, strict=True))
    if undecided:
        raise GaveUpError(
            f"The search gave up on placing {undecided:,} groups of rows in {k} clusters; a way "
            "may still exist. Allow more clusters, prune the constraints, or use PCKMeans."
        )
    for node in reversed(peeled):
        taken = {colours.get(other) for other in graph[node]}
        wish = hint.get(node, 0)
        colours[node] = wish if wish not in taken else next(c for c in count() if c not in taken)
    return colours


def _peel(graph: nx.Graph, k: int) -> tuple[nx.Graph, list[Any]]:
    """Take off nodes with under k neighbours: put back in reverse, each finds a free colour."""
    degree = dict(graph.degree)
    peeled = [node for node in graph if degree[node] < k]
    for node in peeled:
        for other in graph[node]:
            degree[other] -= 1
            if degree[other] == k - 1:
                peeled.append(other)
    return nx.Graph((u, v) for u, v in graph.edges if min(degree[u], degree[v]) >= k), peeled


def _colour_part(
    core: nx.Graph,
    nodes: list[Any],
    k: int,
    hint: Mapping[Any, int],
    max_steps: int,
    rng: np.random.Generator,
) -> list[int] | None:
    if len(clique := _large_clique(core, nodes)) > k:
        raise _infeasible(k, clique, "must all be apart")
    if k == 2:
        try:
            sides = nx.bipartite.color(core.subgraph(nodes))
        except nx.NetworkXError:
            raise _infeasible(k, nodes, "hold a ring of cannot-links of odd length") from None
        return [sides[node] for node in nodes]
    place = {node: n for n, node in enumerate(nodes)}
    neighbours = [np.array([place[other] for other in core[node]]) for node in nodes]
    start = np.array([hint.get(node, 0) for node in nodes])
    # A short repair stays near the hint; only backtracking can prove that there is no way.
    found = _repair(neighbours, k, start, min(max_steps, 5 * len(nodes)), rng)
    if found is None:
        found, exhausted = _backtrack(neighbours, k, len(nodes) + max_steps)
        if exhausted:
            raise _infeasible(k, nodes, "cannot be kept apart as their cannot-links demand")
    if found is None:
        found = _repair(neighbours, k, start, len(nodes) + max_steps, rng)
    return None if found is None else found.tolist()


def _large_clique(graph: nx.Graph, nodes: list[Any]) -> list[Any]:
    best: list[Any] = []
    for node in nodes[:_CLIQUE_STARTS]:
        clique, common = [node], set(graph[node])
        while common:
            clique.append(max(common, key=lambda other: len(graph[other])))
            common.intersection_update(graph[clique[-1]])
        best = max(best, clique, key=len)
    return best


def _backtrack(neighbours: list[Array], k: int, max_steps: int) -> tuple[Array | None, bool]:
    """Search all colourings, the node with the fewest choices first (DSATUR, Brélaz 1979).

    Returns a colouring if it found one, and whether it has ruled out all of them.
    """
    colours = np.full(len(neighbours), -1)
    seen = np.zeros((len(neighbours), k), np.int32)
    urgency = np.zeros(len(neighbours), np.int32)  # colours seen; negative once coloured
    trail: list[tuple[int, list[int], int]] = []

    def mark(node: int, sign: int) -> None:
        around, shade = neighbours[node], colours[node]
        seen[around, shade] += sign
        urgency[around] += sign * (seen[around, shade] == (sign > 0))
        urgency[node] -= sign * (k + 1)

    used = 0
    for _ in range(max_steps):
        node = int(urgency.argmax())
        # Unused colours are interchangeable, so one of them stands for all.
        options = np.flatnonzero(seen[node, : used + 1] == 0)[::-1].tolist()
        while not options:
            if not trail:
                return None, True
            node, options, used = trail.pop()
            mark(node, -1)
        colours[node] = options.pop()
        mark(node, 1)
        trail.append((node, options, used))
        used = max(used, colours[node] + 1)
        if len(trail) == len(neighbours):
            return colours, False
    return None, False


def _repair(
    neighbours: list[Array], k: int, start: Array, max_steps: int, rng: np.random.Generator
) -> Array | None:
    """Recolour clashing nodes, with a ban on going straight back (Hertz and de Werra 1987)."""
    colours = start.copy()
    seen = np.array([np.bincount(colours[around], minlength=k) for around in neighbours])
    clashing = seen[np.arange(len(colours)), colours] > 0
    banned_until = np.zeros(seen.shape, np.int64)
    for step in range(max_steps):
        nodes = np.flatnonzero(clashing)
        if not len(nodes):
            break
        tenure = int(0.6 * len(nodes)) + rng.integers(1, 11)
        if len(nodes) > 256:
            nodes = nodes[rng.integers(len(nodes), size=256)]
        change = seen[nodes] - seen[nodes, colours[nodes], None] + rng.random((len(nodes), k))
        change[banned_until[nodes] > step] += len(colours)
        change[np.arange(len(nodes)), colours[nodes]] = np.inf
        chosen, new = divmod(int(change.argmin()), k)
        node = nodes[chosen]
        around, old = neighbours[node], colours[node]
        seen[around, old] -= 1
        seen[around, new] += 1
        colours[node], banned_until[node, old] = new, step + tenure
        clashing[around], clashing[node] = seen[around, colours[around]] > 0, seen[node, new] > 0
    return None if clashing.any() else colours


def _infeasible(k: int, nodes: list[Any], fault: str) -> InfeasibleError:
    shown = ", ".join(map(str, nodes[:12])) + (f" and {len(nodes) - 12:,} more" * (len(nodes) > 12))
    return InfeasibleError(
        f"The constraints are impossible with {k} cluster{'s' * (k != 1)}: rows {shown}, with "
        f"the rows linked to them, {fault}. Allow more clusters, or prune the constraints."
    )
