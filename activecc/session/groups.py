"""The groups that people have named or shaped. Only their own steps change these facts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from activecc._arrays import Array
from activecc.io.tables import fold
from activecc.io.tables.table import unused_name
from activecc.models.protocol import Decisions
from activecc.session.checkpoint import Checkpoint
from activecc.session.events import Answer, Group, Merge, Move, Name, Refine, Shaping, is_import


class Placing(NamedTuple):
    cluster: int
    annotator: str | None = None
    imported: bool = False


@dataclass
class Groups:
    """Each change gives a new object.

    Attributes
    ----------
    extents : by id, some of the rows that each group had when it was last decided on
    placed : the rows that were put in a group by hand
    apart : by id and row, the moves that keep a row out of a group
    shaped : the ids of the groups that last even without a name
    retired : each id that was merged away or emptied, with that of the group that took its rows
    away : the ids of the clusters whose rows have left the data, and may return
    founded : the ids of the groups that a move has named
    absorbed : each name that a merge ended, with the id of the group that has its rows
    of_label : the id of each class of known labels
    refined : for each group with sub-groups, the ids under which those were sorted, each with the
        amount by which its sub-groups' ids have been raised
    n_added : the groups that were founded, less those that were ended
    """

    extents: dict[int, tuple[int, ...]] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)
    placed: dict[int, Placing] = field(default_factory=dict)
    apart: dict[tuple[int, int], Placing] = field(default_factory=dict)
    shaped: set[int] = field(default_factory=set)
    retired: dict[int, int] = field(default_factory=dict)
    away: set[int] = field(default_factory=set)
    founded: set[int] = field(default_factory=set)
    absorbed: dict[str, int] = field(default_factory=dict)
    of_label: dict[str, int] = field(default_factory=dict)
    refined: dict[int, dict[int, int]] = field(default_factory=dict)
    n_added: int = 0

    @cached_property
    def keepers(self) -> dict[int, int]:
        """By id, the row that the group is tied to. One whose rows have left the data has none."""
        found: dict[int, int] = {}
        taken: set[int] = set()
        # Each group's first choice goes before any other's second.
        for rows_of in (lambda cluster: self.extents[cluster][:1], self._rows):
            for cluster in [cluster for cluster in self.extents if cluster not in found]:
                for row in rows_of(cluster):
                    if row not in taken and self._may_keep(row, cluster):
                        found[cluster] = row
                        taken.add(row)
                        break
        return dict(sorted(found.items()))

    def _rows(self, cluster: int) -> Iterator[int]:
        yield from (row for row, placing in self.placed.items() if placing.cluster == cluster)
        yield from self.extents[cluster]

    def _may_keep(self, row: int, cluster: int) -> bool:
        is_elsewhere = row in self.placed and self.placed[row].cluster != cluster
        return not is_elsewhere and (cluster, row) not in self.apart

    @cached_property
    def fixed(self) -> dict[int, int]:
        """The cluster of each row that nothing but a move can shift."""
        placed = {row: placing.cluster for row, placing in self.placed.items()}
        return placed | {row: cluster for cluster, row in self.keepers.items()}

    @cached_property
    def links(self) -> list[Answer]:
        """The binding constraints that the moves and merges stand for."""
        inside = ((row, placing, True) for row, placing in self.placed.items())
        outside = ((row, placing, False) for (_, row), placing in self.apart.items())
        links = {}
        for row, (cluster, annotator, imported), same in chain(inside, outside):
            if (keeper := self.keepers.get(cluster, row)) != row:
                i, j = sorted((row, keeper))
                links[i, j] = Answer(i, j, same, 1.0, imported, True, annotator, "move")
        return list(links.values())

    @property
    def reserved(self) -> set[int]:
        return self.away | self.retired.keys() | self.extents.keys()

    @cached_property
    def members(self) -> dict[int, Array]:
        """By id, the keeper and then the rows of the extent that nobody has placed."""
        fixed = self.fixed
        return {
            cluster: np.array([keeper, *(row for row in self.extents[cluster] if row not in fixed)])
            for cluster, keeper in self.keepers.items()
        }

    def decisions(self, step: Shaping | None = None) -> Decisions:
        """For the model, just after a step."""
        founded = step.group.id if isinstance(step, Move) and step.founds else None
        return Decisions(self.members, self.placed, self.reserved, self.n_added, founded)

    def after(self, *steps: Shaping) -> Groups:
        new = self._copy()
        for step in steps:
            new._take(step)  # noqa: SLF001
        return new

    def released(self, link: Answer) -> Groups:
        """Without one of the `links`."""
        new = self._copy()
        for cluster, keeper in self.keepers.items():
            if keeper in (link.i, link.j):
                row = link.i + link.j - keeper
                new.placed.pop(row, None) if link.same else new.apart.pop((cluster, row), None)
        return new

    def as_seen(self, checkpoint: Checkpoint) -> Groups:
        """With the extents that were shown, since the earlier rows may have left the data."""
        new, outline = self._copy(), checkpoint.outline
        new.away = checkpoint.ids_away
        for cluster, extent in self.extents.items():
            is_keeper = outline.rows == self.keepers.get(cluster)
            order = np.lexsort((outline.is_answered, outline.is_anchor, is_keeper))[::-1]
            if not len(rows := outline.rows[order][outline.ids[order] == cluster]):
                rows = np.array(extent, np.intp)
                rows = rows[np.isin(checkpoint.ids_of(rows), (cluster, -1))]
            new.extents[cluster] = tuple(rows.tolist())
        return new

    def _copy(self) -> Groups:
        return Groups(**{part.name: copy(getattr(self, part.name)) for part in fields(self)})

    def _take(self, step: Shaping) -> None:
        cluster = step.group.id
        if not is_import(step):
            self._release({*step.group.rows, *getattr(step, "followers", ())})
        self._hold(step.group)
        if isinstance(step, Name):
            self._name(cluster, step.name)
            return
        self.shaped.add(cluster)
        if isinstance(step, Refine):
            self.refined.setdefault(cluster, {cluster: 0})
        elif isinstance(step, Merge):
            self._merge(step)
        else:
            self._move(step)

    def _release(self, rows: set[int]) -> None:
        """They were last seen in another group. A keeper leaves only by a move."""
        for cluster, extent in self.extents.items():
            if not rows.isdisjoint(extent):
                self.extents[cluster] = extent[:1] + tuple(r for r in extent[1:] if r not in rows)

    def _hold(self, group: Group) -> None:
        self.extents[group.id] = group.rows
        self.retired.pop(group.id, None)

    def _name(self, cluster: int, name: str) -> None:
        self.absorbed.pop(name, None)
        self.founded.discard(cluster)
        if name:
            # An undo can give a group back a name that another has taken since.
            if self.names.get(cluster) != name and name in self.names.values():
                other = next(c for c, own in self.names.items() if own == name)
                self.names[other] = unused_name(name, set(map(fold, self.names.values())))
            self.names[cluster] = name
            return
        self.names.pop(cluster, None)
        if cluster not in self.shaped:
            del self.extents[cluster]

    def _move(self, move: Move) -> None:
        cluster = move.group.id
        placing = Placing(cluster, move.annotator, move.imported)
        for source in move.sources:
            self._hold(source)
            self.shaped.add(source.id)
        self._place(move.rows, placing)
        if move.staying:
            self._place(move.staying, placing._replace(cluster=move.sources[0].id))
        self.apart |= {(cluster, row): placing for row in move.apart}
        for emptied in move.empties:
            self._retire(emptied, cluster)
        if (
            move.name
            and cluster not in self.names
            and not (move.imported and move.name in self.of_label)
        ):
            self._name(cluster, move.name)
            self.founded.add(cluster)
        if move.imported:
            self.of_label[move.name] = cluster
        # A group that is named from a choice is one of those that were expected.
        self.n_added += move.founds and not move.asked

    def _place(self, rows: tuple[int, ...], placing: Placing) -> None:
        self.placed |= dict.fromkeys(rows, placing)
        for row in rows if self.apart else ():
            self.apart.pop((placing.cluster, row), None)

    def _merge(self, merge: Merge) -> None:
        kept, ended = merge.group.id, merge.absorbed.id

        def moved_on(placing: Placing) -> Placing:
            return placing._replace(cluster=kept) if placing.cluster == ended else placing

        self.extents[kept] += merge.absorbed.rows
        self.placed = {row: moved_on(placing) for row, placing in self.placed.items()}
        self.placed |= dict.fromkeys(merge.rows, Placing(kept, merge.annotator))
        members = {*self.extents[kept], *(r for r, p in self.placed.items() if p.cluster == kept)}
        apart = {(moved_on(p).cluster, row): moved_on(p) for (_, row), p in self.apart.items()}
        self.apart = {key: p for key, p in apart.items() if key[0] != kept or key[1] not in members}
        if (name := self.names.get(ended)) and self.names.setdefault(kept, name) != name:
            self.absorbed[name] = kept
        for ids in (self.absorbed, self.of_label):
            ids |= {key: kept for key, cluster in ids.items() if cluster == ended}
        if scopes := self.refined.get(ended):
            raised = {scope: offset + merge.offset for scope, offset in scopes.items()}
            self.refined[kept] = raised | self.refined.get(kept, {kept: 0})
        self._retire(ended, kept)

    def _retire(self, cluster: int, heir: int) -> None:
        for by_id in (self.extents, self.names, self.refined):
            by_id.pop(cluster, None)
        self.of_label = {label: own for label, own in self.of_label.items() if own != cluster}
        self.shaped.discard(cluster)
        self.retired[cluster] = heir
        self.founded.discard(cluster)
        self.n_added -= 1


def cluster_named(names: Mapping[int, str], name: str) -> int | None:
    """Case and spacing do not matter, unless known labels differ in nothing else."""
    alike = [cluster for cluster, own in names.items() if fold(own) == fold(name)]
    return min(alike, key=lambda cluster: names[cluster] != name, default=None)
