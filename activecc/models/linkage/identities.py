"""Which id a cluster has, and the groups that people have decided on."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace

import numpy as np

from activecc._arrays import Array
from activecc.models.protocol import Decisions, SavedState


def _none() -> Array:
    return np.empty(0, np.intp)


@dataclass(frozen=True)
class Identities:
    """Each row has a ticket, and a cluster goes by the lowest of its rows, or by a person's id.

    Attributes
    ----------
    tickets : for each row. While there are none, a row's ticket is its position
    rows, ids : the rows of people's groups, each group's keeper first, and their groups
    reserved : the ids that no other cluster may have
    """

    tickets: Array = field(default_factory=_none)
    rows: Array = field(default_factory=_none)
    ids: Array = field(default_factory=_none)
    reserved: Array = field(default_factory=_none)

    def saved(self) -> SavedState:
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def decided(self, decisions: Decisions) -> Identities:
        extents = decisions.extents
        return replace(
            self,
            rows=np.concatenate([_none(), *extents.values()]),
            ids=np.array(list(extents), np.intp).repeat([len(rows) for rows in extents.values()]),
            reserved=np.array(sorted(decisions.reserved), np.intp),
        )

    def after(self, shown: Array) -> Identities:
        """With tickets by which the clusters keep the ids that were `shown`; −1 for a new row."""
        is_first = np.zeros(len(shown), bool)
        is_first[np.unique(shown, return_index=True)[1]] = True
        others = np.r_[np.flatnonzero(shown < 0), np.flatnonzero(~is_first & (shown >= 0))]
        tickets = shown.astype(np.intp)
        tickets[others] = shown.max() + 1 + np.arange(len(others))
        return replace(self, tickets=tickets)

    @property
    def _is_keeper(self) -> Array:
        return np.diff(self.ids, prepend=-1) != 0

    @property
    def keepers(self) -> Array:
        return self.rows[self._is_keeper]

    @property
    def ties(self) -> Array:
        """Each other row of a person's group, paired with its keeper."""
        keepers = self.keepers[np.cumsum(self._is_keeper) - 1]
        return np.column_stack([keepers, self.rows])[~self._is_keeper]

    def of(self, clusters: Array) -> Array:
        """The id of each row, given one row of each row's cluster."""
        tickets = self.tickets.copy() if len(self.tickets) else np.arange(len(clusters))
        step = tickets.max() + 1
        while (is_taken := np.isin(tickets, self.reserved)).any():
            tickets[is_taken] += step
        lowest = np.full(len(clusters), tickets.max())
        np.minimum.at(lowest, clusters, tickets)
        lowest[clusters[self.keepers]] = self.ids[self._is_keeper]
        return lowest[clusters]
