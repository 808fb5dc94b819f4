"""Labelling a graph: a cost for each node's label, and one for each edge whose ends agree."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

from activecc._arrays import Array

_MAX_ROUNDS = 50  # the loop around this goes on from where it stops
_ROUNDING = 1e-12
_SWEEPS, _DAMPING = 30, 0.7
_TILT, _STRONGEST = 4.0, 3.0  # how far beliefs favour edges over nodes; an edge's most log-odds


def components(n_nodes: int, edges: Array) -> tuple[int, Array]:
    """The number of connected parts, and each node's. `edges` has shape (2, m)."""
    starts = np.concatenate([[0], np.bincount(edges[0], minlength=n_nodes).cumsum()])
    heads = edges[1, np.argsort(edges[0])]
    graph = sparse.csr_array((np.ones(len(heads)), heads, starts), shape=(n_nodes, n_nodes))
    count, parts = connected_components(graph, directed=False)
    return count, parts.astype(np.intp)


def sum_by(groups: Array, table: Array, n_groups: int) -> Array:
    """The sum of the table's rows in each group."""
    width = table.shape[1]
    cells = (groups[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cells, table.ravel(), n_groups * width).reshape(n_groups, width)


@dataclass(frozen=True)
class Potts:
    """`costs` is (nodes, k), `edges` (2, m), and `couplings` (m, k) or (m, 1) for all labels."""

    costs: Array
    edges: Array
    couplings: Array

    def restricted(self, nodes: Array) -> Potts:
        """The problem on a mask of nodes that no edge leaves."""
        inside = nodes[self.edges[0]]
        places = nodes.cumsum() - 1
        return Potts(self.costs[nodes], places[self.edges[:, inside]], self.couplings[inside])

    def contracted(self, n_units: int, units: Array) -> Potts:
        """The problem in which the nodes of a unit share one label."""
        edges = units[self.edges]
        inside = edges[0] == edges[1]
        costs = sum_by(units, self.costs, n_units)
        if self.couplings.shape[1] > 1:
            costs += sum_by(edges[0, inside], self.couplings[inside], n_units)
        return Potts(costs, edges[:, ~inside], self.couplings[~inside])

    def energies(self, labels: Array) -> Array:
        """Each node's share of the total, an edge counted at its first end."""
        first, second = labels[self.edges]
        joined = np.flatnonzero(first == second)
        paid = np.bincount(self.edges[0, joined], self._at(joined, first[joined]), len(labels))
        return self.costs[np.arange(len(labels)), labels] + paid

    def descend(self, labels: Array) -> Array:
        """Iterated conditional modes, with all nodes moving at once that gain most around them.

        No two neighbours move together, so each round lowers the total.
        """
        n, k = self.costs.shape
        labels, field, gains = labels.copy(), self.costs.copy(), np.zeros(n)
        tails, heads = self.edges.ravel(), self.edges[::-1].ravel()
        edge = np.tile(np.arange(self.edges.shape[1]), 2)
        noise = _ROUNDING * np.bincount(tails, np.abs(self.couplings).max(axis=1)[edge], n)

        def feel(arcs: Array, sign: int) -> None:
            theirs = labels[heads[arcs]]
            np.add.at(field.ravel(), tails[arcs] * k + theirs, sign * self._at(edge[arcs], theirs))

        feel(np.arange(len(tails)), 1)
        stale, wishes = np.arange(n), labels.copy()
        for _ in range(_MAX_ROUNDS):
            wishes[stale] = field[stale].argmin(axis=1)
            gains[stale] = field[stale, labels[stale]] - field[stale, wishes[stale]] - noise[stale]
            moving = gains > 0
            if not moving.any():
                break
            rivals = np.flatnonzero(moving[tails] & moving[heads])
            own, other = tails[rivals], heads[rivals]
            lead = gains[other] - gains[own]
            moving[own[(lead > 0) | ((lead == 0) & (_shuffled(other) < _shuffled(own)))]] = False
            arcs = np.flatnonzero(moving[heads])
            feel(arcs, -1)
            labels[moving], gains[moving] = wishes[moving], 0
            feel(arcs, 1)
            stale = tails[arcs]
        return labels

    def propagate(self) -> Array:
        """Labels by loopy belief propagation, as a start for `descend`.

        Where edges are dense, single moves freeze in a patchwork. Soft beliefs let one consistent
        labelling spread. For that the couplings are capped, and outweigh the nodes' own costs.
        """
        n, k = self.costs.shape
        excess = self.costs - self.costs.min(axis=1, keepdims=True)
        typical = excess.mean() or 1.0
        own = -excess / (_TILT * typical)
        couplings = np.clip(_TILT * self.couplings / typical, -_STRONGEST, _STRONGEST)
        bonus = np.tile(np.expm1(-couplings), (2, 1))
        tails, heads = self.edges.ravel(), self.edges[::-1].ravel()
        beliefs, messages = own, np.zeros((len(tails), k))
        for _ in range(_SWEEPS):
            returning = np.roll(messages, len(tails) // 2, axis=0)
            sent = np.log1p(bonus * softmax(beliefs[tails] - returning, axis=1))
            messages += _DAMPING * (sent - messages)
            beliefs = own + sum_by(heads, messages, n)
        return beliefs.argmax(axis=1)

    def _at(self, edges: Array, labels: Array) -> Array:
        return self.couplings[edges, labels if self.couplings.shape[1] > 1 else 0]


def _shuffled(nodes: Array) -> Array:
    """A fixed order for ties. In the order of their numbers, a chain would move one by one."""
    return nodes * 2_654_435_761 % 2**32
