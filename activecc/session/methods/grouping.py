"""Moving, merging and naming: the decisions that the model never overrules."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from activecc._arrays import Array
from activecc.errors import InputError
from activecc.selection.question import Choice
from activecc.session.arguments import (
    as_name,
    as_positions,
    as_rows_to_move,
    examples_of,
)
from activecc.session.events import (
    Answer,
)
from activecc.session.groups import cluster_named
from activecc.session.methods.core import SessionCore
from activecc.session.proposals import Proposal, find_proposals
from activecc.session.shaping import Shaper


class Grouping(SessionCore, ABC):
    def _shaper(self, annotator: str | None) -> Shaper:
        return Shaper(self._state, self.known_as(annotator))

    def place(self, rows: ArrayLike, cluster: int | str, annotator: str | None = None) -> int:
        """Move rows to the cluster with that id or name, and return its id. They stay there.

        A new name founds a cluster. Similar rows of the same clusters may follow.
        """
        moved = as_rows_to_move(rows, self._n_rows)
        self._record(move := self._shaper(annotator).place(moved, cluster))
        return move.group.id

    def choose_name(
        self, choice: Choice, name: str, annotator: str | None = None, *, cluster: int | None = None
    ) -> int:
        """Answer a choice with the name of the row's group, and return that group's id.

        A new name founds a cluster, or is given to the unnamed `cluster`.
        """
        offered = self._state.ids_of(np.array(examples_of(choice, self._n_rows), np.intp)).tolist()
        name = as_name(name)
        shaper, row = self._shaper(annotator), np.array([choice.row])
        move = shaper.place(row, name if cluster is None else cluster, asked=True)
        if cluster is not None:
            if cluster in self.names or not name:
                raise InputError(f"Give a name, and a cluster that has none. Not {cluster!r}.")
            move = replace(move, name=shaper.name(cluster, name).name)
        if move.group.id not in self.names:  # so it is none of the named groups on offer
            keepers = (
                self._state.groups.keepers[c] for c in dict.fromkeys(offered) if c in self.names
            )
            move = replace(move, apart=tuple(row for row in keepers if row != choice.row))
        self._record(move)
        return move.group.id

    def separate(
        self, rows: ArrayLike, annotator: str | None = None, *, stay: ArrayLike | None = None
    ) -> int:
        """Take just these rows out of their cluster, together, and return their new cluster's id.

        The rest keeps its id and name. Rows that must `stay` in it do so for good. If the `rows`
        are most of a proposed split, its other rows are those by default.
        """
        moved = as_rows_to_move(rows, self._n_rows)
        staying = None if stay is None else as_positions(stay, self._n_rows)
        self._record(move := self._shaper(annotator).separate(moved, staying))
        return move.group.id

    def merge(self, a: int, b: int, annotator: str | None = None) -> int:
        """Make two clusters one, and return its id: that of the named one, or of the larger."""
        merge = self._shaper(annotator).merge(a, b)
        if {a, b} <= self._state.groups.refined.keys():
            merge = replace(merge, offset=self._unused_subcluster(merge.group.id))
        self._record(merge)
        return merge.group.id

    @abstractmethod
    def _unused_subcluster(self, cluster: int) -> int:
        """An id above those of all the cluster's sub-groups."""

    def propose_split(self, cluster: int) -> Array:
        """The rows that would leave a cluster if it were two, for `separate`. There may be none."""
        return Shaper(self._state).propose_split(cluster)

    def proposals(self) -> list[Proposal]:
        """Merges and splits of people's groups that the answers call for, and new topics."""
        return find_proposals(self._state)

    def accept(self, proposal: Proposal, annotator: str | None = None) -> None:
        """Make one of the `proposals` a fact, as one step for `undo`."""
        first, second = self._pending(proposal).clusters
        if proposal.kind == "merge":
            self.merge(first, second, annotator)
        else:
            self._record(self._shaper(annotator).split_off(second, np.array(proposal.rows), first))

    def decline(self, proposal: Proposal, annotator: str | None = None) -> None:
        """Keep two groups apart, or one together. The answers that say otherwise are set aside."""
        if self._pending(proposal).kind == "merge":
            i, j = sorted(proposal.rows)
            self._record(Answer(i, j, False, confirmed=True, annotator=self.known_as(annotator)))
        else:
            self.merge(*proposal.clusters, annotator)

    def _pending(self, proposal: Proposal) -> Proposal:
        if not isinstance(proposal, Proposal):
            raise InputError("Give a Proposal, as proposals() returns it.")
        if all(
            (p.kind, p.clusters) != (proposal.kind, proposal.clusters) for p in self.proposals()
        ):
            raise InputError("That is no longer proposed, since the groups have changed.")
        return proposal

    def name_cluster(self, cluster: int, name: str, annotator: str | None = None) -> None:
        """Name a cluster, or clear its name with "". Only a person merges or ends a named one.

        A name that another cluster has is refused, in whatever case it is written.
        """
        step = self._shaper(annotator).name(cluster, as_name(name))
        if step.name != self.names.get(step.group.id, ""):
            self._record(step)

    def cluster_named(self, name: str) -> int | None:
        """The id of the cluster with this name, in whatever case it is written."""
        return cluster_named(self.names, as_name(name))

    @property
    def names(self) -> dict[int, str]:
        """The clusters that have a name, by id."""
        return self._state.names

    @property
    def absorbed_names(self) -> dict[str, str]:
        """Each name that a merge has ended, and the name of the cluster that has its rows."""
        names, absorbed = self.names, self._state.groups.absorbed
        return {name: names[cluster] for name, cluster in absorbed.items() if cluster in names}
