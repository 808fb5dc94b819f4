"""How the constrained rows are placed. Only they take this slower path."""

from __future__ import annotations

import networkx as nx
import numpy as np

from activecc._arrays import Array
from activecc.cluster.kmeans.potts import Potts, components, sum_by
from activecc.constraints import ConstraintSet
from activecc.constraints.colouring import colour
from activecc.errors import InfeasibleError

_MAX_MESSAGE_CELLS = 500_000
_TOLERATED_SHARE = 0.005


class Rule:
    """Places `rows` by their costs. As it stands it ignores the constraints.

    Attributes
    ----------
    rows : the constrained rows, sorted
    edges : the constraints, as places in `rows`, of shape (2, m)
    """

    def __init__(self, constraints: ConstraintSet) -> None:
        self.rows, places = np.unique(constraints.pairs.T.ravel(), return_inverse=True)
        self.edges, self.must_link = places.reshape(2, -1), constraints.must_link
        self._holding, self._units = np.zeros_like(self.must_link), np.arange(len(self.rows))

    def assign(self, costs: Array, prices: Array, before: Array | None) -> Array:
        """Labels for `rows` that cost no more than the labels `before`."""
        return costs.argmin(axis=1)

    def units(self, labels: Array) -> Array:
        """Number the sets of `rows` that satisfied must-links hold together."""
        holding = self.must_link & np.equal(*labels[self.edges])
        if not np.array_equal(holding, self._holding):  # late iterations seldom change it
            self._holding = holding
            self._units = components(len(labels), self.edges[:, holding])[1]
        return self._units


class SoftRule(Rule):
    """A violated constraint costs its price."""

    def __init__(self, constraints: ConstraintSet) -> None:
        super().__init__(constraints)
        self._parts = components(len(self.rows), self.edges)[1]

    def assign(self, costs: Array, prices: Array, before: Array | None) -> Array:
        labels = costs.argmin(axis=1)
        violated = np.equal(*labels[self.edges]) != self.must_link
        if not violated.any():
            return labels
        # In the other connected parts the nearest centres are the best there is.
        troubled = _in_parts(self._parts, self.edges[0, violated])
        if prices.shape[1] > 1:
            # Each end of a must-link pays half its cluster's price, and gets it back if they agree.
            for ends in self.edges[:, self.must_link]:
                costs = costs + sum_by(ends, prices[self.must_link], len(costs)) / 2
            troubled[:] = True
        couplings = np.where(self.must_link[:, None], -prices, prices)
        problem = Potts(costs, self.edges, couplings).restricted(troubled)
        found = problem.descend(labels[troubled])
        if before is not None:
            kept = problem.descend(before[troubled])
            found = _cheaper(problem, self._parts[troubled], kept, found)
        elif _worth_propagating(problem, found):
            spread = problem.descend(problem.propagate())
            found = _cheaper(problem, self._parts[troubled], found, spread)
        # High prices pin a row to its partners, so let those that are linked move as one.
        labels[troubled] = found
        numbers, units = np.unique(self.units(labels)[troubled], return_inverse=True)
        shared = np.empty(len(numbers), np.intp)
        shared[units] = found
        labels[troubled] = problem.contracted(len(numbers), units).descend(shared)[units]
        return labels


class HardRule(Rule):
    """Every constraint holds: must-link groups move whole, and cannot-links keep them apart."""

    def __init__(self, constraints: ConstraintSet, k: int, n_rows: int) -> None:
        super().__init__(constraints)
        n_groups, self._groups = components(len(self.rows), self.edges[:, self.must_link])
        self._apart = self._groups[self.edges[:, ~self.must_link]]
        if np.equal(*self._apart).any():
            conflict = constraints.conflicts(limit=1)[0].cannot_link
            constraints.relation(conflict.i, conflict.j)  # raises, with the chain that shows it
        if (n_units := n_rows - len(self.rows) + n_groups) < k:
            raise InfeasibleError(
                f"The constraints are impossible with {k} clusters: the must-links join all rows "
                f"into {n_units}. Ask for fewer clusters, or prune the constraints."
            )
        self._leaders = np.unique(self._groups, return_index=True)[1]
        self._parts = components(n_groups, self._apart)[1]

    def assign(self, costs: Array, prices: Array, before: Array | None) -> Array:
        costs = sum_by(self._groups, costs, len(self._leaders))
        labels = costs.argmin(axis=1)
        clashing = self._apart[0, np.equal(*labels[self._apart])]
        if not len(clashing):
            return labels[self._groups]
        troubled = _in_parts(self._parts, clashing)
        prohibitive = np.full((self._apart.shape[1], 1), 2 * np.ptp(costs) or 1.0)
        problem = Potts(costs, self._apart, prohibitive).restricted(troubled)
        parts, leaders = self._parts[troubled], self._leaders[troubled]
        found = problem.descend(labels[troubled])
        stuck = _in_parts(parts, problem.edges[0, np.equal(*found[problem.edges])])
        if before is not None:
            kept = problem.descend(before[leaders])
            found = _cheaper(problem, parts, kept, np.where(stuck, kept, found))
        elif stuck.any():
            found[stuck] = _search(
                problem.restricted(stuck), self.rows[leaders[stuck]], found[stuck]
            )
        labels[troubled] = _swap_chains(problem, parts, found)
        return labels[self._groups]


def _worth_propagating(problem: Potts, labels: Array) -> bool:
    """Do the constraints form cycles, are enough of them violated, and is it affordable?"""
    violated = np.equal(*labels[problem.edges]) == (problem.couplings[:, 0] > 0)
    affordable = len(violated) * problem.costs.shape[1] <= _MAX_MESSAGE_CELLS
    return affordable and len(violated) >= len(labels) and violated.mean() > _TOLERATED_SHARE


def _search(problem: Potts, names: Array, greedy: Array) -> list[int]:
    """Go on from the greedy pass's dead end."""
    hint = dict(zip(names.tolist(), greedy.tolist(), strict=True))
    colours = colour(nx.Graph(names[problem.edges.T].tolist()), problem.costs.shape[1], hint=hint)
    return [colours[name] for name in hint]


def _swap_chains(problem: Potts, parts: Array, labels: Array) -> Array:
    """In each part, swap the two labels of the Kempe chain that gains most.

    Such a chain is connected by cannot-links within two clusters, so no single group of it can
    cross. The swap keeps every constraint, and with two clusters it gives the optimum.
    """
    k = problem.costs.shape[1]
    moves, edges = np.unique(problem.edges * k + labels[problem.edges[::-1]], return_inverse=True)
    n_chains, chains = components(len(moves), edges.reshape(2, -1))
    nodes, targets = np.divmod(moves, k)
    gains = np.bincount(chains, problem.costs[nodes, labels[nodes]] - problem.costs[nodes, targets])
    part_of, best = np.empty(n_chains, np.intp), np.full(parts.max() + 1, -1)
    part_of[chains] = parts[nodes]
    order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]
    owners, firsts = np.unique(part_of[order], return_index=True)
    best[owners] = order[firsts]
    swapped, chosen = labels.copy(), best[parts[nodes]] == chains
    swapped[nodes[chosen]] = targets[chosen]
    return swapped


def _in_parts(parts: Array, nodes: Array) -> Array:
    """Which nodes share a connected part with one of `nodes`."""
    marked = np.zeros(parts.max() + 1, bool)
    marked[parts[nodes]] = True
    return marked[parts]


def _cheaper(problem: Potts, parts: Array, kept: Array, fresh: Array) -> Array:
    """The cheaper labels in each connected part; the kept ones on a tie."""
    saving = np.bincount(parts, problem.energies(kept) - problem.energies(fresh))
    return np.where(saving[parts] > 0, fresh, kept)
