"""A person's moves and names, as events that speak of rows and so outlive cluster ids."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral

import numpy as np
from scipy.spatial.distance import cdist

from activecc._arrays import Array
from activecc._text import printable
from activecc.errors import InputError
from activecc.models.protocol import HasGeometry, OffersChoices
from activecc.session.events import Move, Name
from activecc.session.names import cluster_named, spread_sample
from activecc.session.state import State

_STAYERS = 5


class Shaper:
    def __init__(self, state: State, annotator: str | None = None) -> None:
        self._state, self._annotator = state, annotator
        if not (isinstance(model := state.model, HasGeometry) and isinstance(model, OffersChoices)):
            raise InputError("This model's groups cannot be shaped.")
        self._model = model
        self._placed = np.array(state.standing.pile_leaders, np.intp)
        rows = np.unique(np.r_[state.sample, model.anchors, state.stated.pairs.ravel()])
        labels, confidence = state.place(rows)
        standing = [np.isin(rows, some) for some in (model.anchors, self._placed)]
        order = np.lexsort((confidence, *standing))[::-1]
        self._rows, self._labels = rows[order], labels[order]

    def members(self, cluster: object) -> Array:
        """Some of a cluster's rows, those that best stand for it first."""
        is_id = isinstance(cluster, Integral) and not isinstance(cluster, bool)
        if not (is_id and (found := self._labels == cluster).any()):
            raise InputError(f"There is no cluster {cluster!r}.")
        return self._rows[found]

    def _anchors(self, clusters: Iterable[int], moved: Array) -> tuple[int, ...]:
        """A row of each cluster that stays where it is."""
        staying = ~np.isin(self._rows, moved)
        rows, labels = self._rows[staying], self._labels[staying]
        return tuple(int(row) for c in sorted(clusters) for row in rows[labels == c][:1])

    def _stayers(self, moved: Array) -> tuple[int, ...]:
        """Of each cluster that loses rows, as many that stay, or its rest would follow those."""
        left, coordinates = self._state.place(moved)[0], self._model.whitened
        found: list[int] = []
        for cluster, count in zip(*np.unique(left, return_counts=True), strict=True):
            if len(rows := self._rows[(self._labels == cluster) & ~np.isin(self._rows, moved)]):
                points, gone = coordinates(rows), coordinates(moved[left == cluster][:_STAYERS])
                loyalty = cdist(points, gone).min(axis=1) - cdist(points, points[:1])[:, 0]
                found += rows[np.argsort(-loyalty, kind="stable")[: min(count, _STAYERS)]].tolist()
        return tuple(found)

    def _size(self, cluster: int) -> int:
        share = np.mean(self._state.place(self._state.sample)[0] == cluster)
        return round(share * self._state.n_rows)

    def place(self, rows: Array, cluster: int | str) -> Move:
        if isinstance(cluster, str):
            if not (name := cluster.strip()):
                raise InputError("A group's name cannot be blank.")
            if (known := cluster_named(self._state.names, name)) is None:
                apart = self._anchors(self._state.names, rows) + self._stayers(rows)
                return self._move(rows, apart=apart, name=name)
            cluster = known
        self.members(cluster)
        (target,) = self._anchors([cluster], rows) or (None,)
        arriving = rows[self._state.place(rows)[0] != cluster]
        return self._move(rows, target, self._stayers(arriving))

    def separate(self, rows: Array) -> Move:
        left = set(self._state.place(rows)[0].tolist())
        if not (apart := self._stayers(rows)) and len(left) == 1:
            raise InputError("These rows are a whole cluster already. Leave some of them behind.")
        return self._move(rows, apart=apart)

    def propose_split(self, cluster: int) -> Array:
        self.members(cluster)
        rows = np.flatnonzero(self._state.placed[0] == cluster)
        return rows[self._model.lesser_half(rows)]

    def merge(self, a: int, b: int) -> Move:
        both = np.r_[self.members(a), self.members(b)]
        if a == b:
            raise InputError("A merge takes two different clusters.")
        state = self._state
        # The ends of every "different" between the two come along, so that the merge overrules it.
        apart = state.stated.pairs[~state.stated.must_link]
        apart = apart[np.isin(apart, both).all(axis=1)].ravel()
        leading = both[np.isin(both, np.r_[self._model.anchors, self._placed, apart])]
        smaller, larger = sorted((b, a), key=self._size)
        rows = np.union1d(leading, self.members(smaller)[:1])
        yielding = state.names.get(smaller, "") if larger in state.names else ""
        target = int(self.members(larger)[0])
        return Move(tuple(rows.tolist()), target, (), True, "", yielding, self._annotator)

    def _move(
        self, rows: Array, target: int | None = None, apart: tuple[int, ...] = (), name: str = ""
    ) -> Move:
        """The move overrules the rows' earlier answers, so that those drag no other row along."""
        stated, model = self._state.stated, self._model
        if target is None and len(anchors := np.setdiff1d(model.anchors, rows)):
            # A cluster may be several groups, and the rows must leave their own.
            pairs = np.column_stack([np.full(len(anchors), rows[0]), anchors])
            apart += (int(anchors[model.p_same(pairs).argmax()]),) * bool(apart)
        if target is None and apart and self._state.n_clusters is not None:
            # Or the other clusters would be joined, to keep to the given number.
            apart += self._anchors(set(self._labels.tolist()), rows)
        is_moved = np.isin(stated.pairs, rows)
        crossing = is_moved.sum(axis=1) == 1
        others, same = stated.pairs[crossing][~is_moved[crossing]], stated.must_link[crossing]
        there = np.zeros(len(others), bool)
        if target is not None:
            labels = self._state.place(np.r_[target, others])[0]
            there = labels[1:] == labels[0]
        joining, parting = others[there & ~same], others[~there & same]
        moved = dict.fromkeys([*rows.tolist(), *joining.tolist()])
        apart = tuple(dict.fromkeys([*apart, *parting.tolist()]))
        return Move(tuple(moved), target, apart, name=name, annotator=self._annotator)

    def name(self, cluster: int, name: str) -> list[Name]:
        self.members(cluster)
        if (other := cluster_named(self._state.names, name)) not in (None, cluster):
            raise InputError(
                f"Group {other} is called “{printable(name)}” already. "
                "Merge the two, or take another name."
            )
        replaced = tuple(dict.fromkeys(self._state.claims.get(cluster, ())))
        # Another cluster with one of those names keeps it.
        namesakes = [(c, n) for c, n in self._state.names.items() if n in replaced and c != cluster]
        events = [self._name(cluster, name, replaced)] if name or replaced else []
        return events + [self._name(*namesake) for namesake in namesakes]

    def _name(self, cluster: int, name: str, replaces: tuple[str, ...] = ()) -> Name:
        rows = spread_sample(np.sort(self.members(cluster)))
        return Name(rows, name, self._size(cluster), replaces)
