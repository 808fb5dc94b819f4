"""The transitive closure: must-link groups, with cannot-links between whole groups."""

from __future__ import annotations

from bisect import insort
from collections.abc import Iterable

import networkx as nx
import numpy as np

from activecc._arrays import Array
from activecc._limits import MAX_CONSTRAINTS, check_limit


class Closure:
    """The closure of some pairs, unexpanded. `add` gives what building it anew would.

    A group's number is the place, in the order of first mention, of its earliest row.

    Attributes
    ----------
    links : the must-link graph over every constrained row
    members : by group, in rising order, its sorted rows
    group_of : each constrained row's group
    apart : the cannot-link graph over the groups; an edge holds its cannot-links' `positions`
    conflicting : the sorted positions of the cannot-links that lie inside a group
    """

    def __init__(self, pairs: Array, must_link: Array) -> None:
        mention = {row: n for n, row in enumerate(dict.fromkeys(pairs.ravel().tolist()))}
        self.links = nx.Graph()
        self.links.add_nodes_from(mention)
        self.links.add_edges_from(pairs[must_link].tolist())
        self.members: dict[int, list[int]] = {
            min(map(mention.__getitem__, rows)): sorted(rows)
            for rows in nx.connected_components(self.links)
        }
        self.group_of = {row: g for g, rows in self.members.items() for row in rows}
        self.apart = nx.Graph()
        self.apart.add_nodes_from(self.members)
        self.conflicting: list[int] = []
        self._first_conflict: dict[int, int] = {}
        self._n_constraints = len(pairs)
        positions = np.flatnonzero(~must_link)
        for position, (i, j) in zip(positions.tolist(), pairs[positions].tolist(), strict=True):
            self._set_apart(self.group_of[i], self.group_of[j], [position])

    def add(self, i: int, j: int, must_link: bool) -> None:
        """Take in one more constraint. Only the two rows' groups are touched."""
        g, h = sorted((self._group(i), self._group(j)))
        if must_link:
            self.links.add_edge(i, j)
            if g != h:
                self._absorb(g, h)
        else:
            self._set_apart(g, h, [self._n_constraints])
        self._n_constraints += 1

    def _group(self, row: int) -> int:
        if row not in self.group_of:
            self.group_of[row] = group = len(self.group_of)
            self.members[group] = [row]
            self.links.add_node(row)
            self.apart.add_node(group)
        return self.group_of[row]

    def _absorb(self, group: int, later: int) -> None:
        rows = self.members.pop(later)
        self.group_of |= dict.fromkeys(rows, group)
        self.members[group] = sorted(self.members[group] + rows)
        if later in self._first_conflict:
            self._note_conflict(group, self._first_conflict.pop(later))
        for other, edge in self.apart[later].items():
            self._set_apart(group, other, edge["positions"])
        self.apart.remove_node(later)

    def _set_apart(self, g: int, h: int, positions: list[int]) -> None:
        if g == h:
            for position in positions:
                insort(self.conflicting, position)
                self._note_conflict(g, position)
        elif (edge := self.apart.get_edge_data(g, h)) is not None:
            edge["positions"] += positions
        else:
            self.apart.add_edge(g, h, positions=positions)

    def _note_conflict(self, group: int, position: int) -> None:
        self._first_conflict[group] = min(position, self._first_conflict.get(group, position))

    def relation(self, i: int, j: int) -> bool | None:
        g, h = self.group_of.get(i), self.group_of.get(j)
        if g is None or h is None:
            return None
        if g == h:
            return True
        return False if self.apart.has_edge(g, h) else None

    def groups_of(self, rows: Array) -> Array:
        """Each row's group. Rows that no constraint mentions get one each, after the others."""
        groups = np.array([self.group_of.get(row, -1) for row in rows.tolist()], np.intp)
        groups[groups < 0] = len(self.group_of) + np.arange((groups < 0).sum())
        return groups

    def apart_among(self, rows: Array) -> Array:
        """Rows by rows: whether a cannot-link is implied."""
        groups, place = np.unique(self.groups_of(rows), return_inverse=True)
        at = {group: n for n, group in enumerate(groups.tolist()) if group in self.apart}
        apart = np.zeros((len(groups), len(groups)), bool)
        for group, n in at.items():
            apart[n, [at[other] for other in self.apart[group] if other in at]] = True
        return apart[np.ix_(place, place)]

    def mutually_apart(self, groups: Iterable[int]) -> list[int]:
        """Of these groups, the largest first, each that is apart from all those before it."""
        chosen: list[int] = []
        for group in sorted(groups, key=lambda group: -len(self.members[group])):
            if all(other in self.apart[group] for other in chosen):
                chosen.append(group)
        return chosen

    def sorted_apart(self) -> nx.Graph:
        """`apart` with sorted edges, so that a search goes one way however the closure grew."""
        graph = nx.Graph()
        graph.add_nodes_from(self.apart)
        graph.add_edges_from(sorted(self.apart.edges))
        return graph

    def conflict_in_group_of(self, row: int) -> int | None:
        return self._first_conflict.get(self.group_of.get(row, -1))

    def chain(self, i: int, j: int) -> tuple[int, ...]:
        """The shortest must-link path between two rows of one group."""
        return tuple(nx.bidirectional_shortest_path(self.links, i, j))

    def n_pairs(self) -> int:
        """How many pairs the closure settles."""
        sizes = {group: len(rows) for group, rows in self.members.items()}
        within = sum(size * (size - 1) // 2 for size in sizes.values())
        return within + sum(sizes[g] * sizes[h] for g, h in self.apart.edges)

    def n_needed(self) -> int:
        """The fewest constraints that have this closure."""
        return len(self.group_of) - len(self.members) + self.apart.number_of_edges()

    def expand(self) -> tuple[Array, Array]:
        """Every implied must-link, and every implied cannot-link."""
        cure = "Use relation() or groups(), which do not expand the closure."
        check_limit(self.n_pairs(), MAX_CONSTRAINTS, "implied pairs", cure)
        members = {group: np.array(rows) for group, rows in self.members.items()}
        within = [rows[np.column_stack(np.triu_indices(len(rows), 1))] for rows in members.values()]
        across = [
            np.stack(np.meshgrid(members[g], members[h]), axis=-1).reshape(-1, 2)
            for g, h in sorted(self.apart.edges)
        ]
        none = np.empty((0, 2), np.int64)
        return np.concatenate([none, *within]), np.concatenate([none, *across])
