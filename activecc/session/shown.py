"""The clusters that a person sees: the model's, with what people have decided laid over them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from activecc._arrays import Array, Pair
from activecc.constraints.closure import Closure
from activecc.models.protocol import Model, Partition
from activecc.session.events import Group, Merge, Move, Shaping
from activecc.session.groups import Groups

_OFFSHOOT = 0.2  # a part with this share of a person's group does not leave it without them


@dataclass(frozen=True)
class Shown:
    """The `base` partition, with some clusters `joined` to others and some `rows` set by hand.

    Attributes
    ----------
    sample : rows among which most clusters show
    held : the joined clusters that the model would rather set apart
    rows : sorted, with their `row_ids` and `row_confidence`
    """

    base: Partition
    sample: Array
    joined: Mapping[int, int] = field(default_factory=dict)
    held: tuple[int, ...] = ()
    rows: Array = field(default_factory=lambda: np.empty(0, np.intp))
    row_ids: Array = field(default_factory=lambda: np.empty(0, np.intp))
    row_confidence: Array = field(default_factory=lambda: np.empty(0))

    @property
    def is_plain(self) -> bool:
        return not (self.joined or len(self.rows))

    @cached_property
    def ids(self) -> Array:
        if self.is_plain:
            return self.base.ids
        seen = np.union1d(self.row_ids, self.place(self.sample)[0])
        is_complete = np.isin(_mapped(self.base.ids, self.joined), seen).all()
        return seen if is_complete else np.unique(self.place()[0])

    def place(self, rows: Array | None = None) -> tuple[Array, Array]:
        ids, confidence = self.base.place(rows)
        if self.is_plain:
            return ids, confidence
        confidence = np.where(np.isin(ids, self.held), 1 - confidence, confidence)
        ids = _mapped(ids, self.joined)
        at = self._index.get_indexer(np.arange(len(ids)) if rows is None else rows)
        is_set, at = at >= 0, at[at >= 0]
        ids[is_set], confidence[is_set] = self.row_ids[at], self.row_confidence[at]
        return ids, confidence

    def ids_of(self, rows: Array) -> Array:
        return self.place(rows)[0]

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.rows)

    def with_rows(self, rows: Array, ids: Array | int, confidence: Array | float) -> Shown:
        every, last = np.unique(np.r_[rows, self.rows].astype(np.intp), return_index=True)
        return replace(
            self,
            rows=every,
            row_ids=np.r_[np.broadcast_to(ids, len(rows)), self.row_ids][last].astype(np.intp),
            row_confidence=np.r_[np.broadcast_to(confidence, len(rows)), self.row_confidence][last],
        )

    def with_fixed(self, groups: Groups) -> Shown:
        """Rows that were placed by hand are certain. A keeper is as sure as it was."""
        if not groups.fixed:
            return self
        rows, ids = np.array(list(groups.fixed.items())).T
        shown, confidence = self.place(rows)
        is_kept = (shown == ids) & ~np.isin(rows, list(groups.placed))
        return self.with_rows(rows, ids, np.where(is_kept, confidence, 1))

    def holding(self, offshoots: Mapping[int, int], kept: Closure) -> Shown:
        """With each offshoot inside its parent, but for the rows that answers set apart from it."""
        shown, rows = self, np.array(list(kept.group_of), np.intp)
        linked = kept.groups_of(rows)
        for offshoot, parent in offshoots.items():
            ids, confidence = shown.place(rows)
            refused = {
                other for g in set(linked[ids == parent].tolist()) for other in kept.apart[g]
            }
            is_out = (ids == offshoot) & np.isin(linked, list(refused))
            shown = replace(
                shown, joined={**shown.joined, offshoot: parent}, held=(*shown.held, offshoot)
            ).with_rows(rows[is_out], offshoot, confidence[is_out])
        return shown

    def undrained(self, drains: Mapping[Pair, Array], kept: Closure) -> Shown:
        """With the rows of the `drains` where they were, but for those that have answers."""
        shown = self
        for (source, _), rows in drains.items():
            rows = np.setdiff1d(rows, list(kept.group_of))
            shown = shown.with_rows(rows, source, 1 - self.place(rows)[1])
        return shown

    def after(self, step: Shaping) -> Shown | None:
        """With this step and no other change. None if it was taken on other clusters than these."""
        cluster = step.group.id
        if isinstance(step, Merge):
            if not (self._has(step.group) and self._has(step.absorbed)):
                return None
            join = {step.absorbed.id: cluster}
            joined = join | {own: join.get(into, into) for own, into in self.joined.items()}
            return replace(self, joined=joined, row_ids=_mapped(self.row_ids, join))
        if not isinstance(step, Move):
            return self if self._has(step.group) else None
        is_at_home = not self._shows(cluster) if step.founds else self._has(step.group)
        if not (is_at_home and all(map(self._has, step.sources))):
            return None
        shown = self.with_rows(np.array(step.followers), cluster, np.nan)
        return shown.with_rows(np.array(step.rows), cluster, 1)

    def judged_anew(self, steps: list[Move | Merge], own: Partition) -> Shown:
        """With the model's `own` confidence in the clusters that these steps have shaped.

        Among duplicates a step often settles the very doubt that a whole cluster had.
        """
        sources = (source for step in steps for source in getattr(step, "sources", ()))
        shaped = [group.id for group in (*sources, *(step.group for step in steps))]
        shown, (ids, confidence) = self.place()[0], own.place()
        rows = np.flatnonzero(np.isin(shown, shaped) & (ids == shown))
        return self.with_rows(rows, ids[rows], confidence[rows])

    def finished(self, groups: Groups, model: Model) -> Shown:
        """With a confidence for the rows that have followed a move."""
        shown = self.with_fixed(groups)
        if not (is_open := np.isnan(shown.row_confidence)).any():
            return shown
        rows, ids = shown.rows[is_open], shown.row_ids[is_open]
        keepers = [groups.keepers.get(cluster, row) for row, cluster in zip(rows, ids, strict=True)]
        return shown.with_rows(rows, ids, model.p_same(np.column_stack([rows, keepers])))

    def _shows(self, cluster: int) -> bool:
        """As `ids` may take all rows, an id that nothing has is ruled out first."""
        is_known = cluster in self.row_ids or cluster in self.joined.values()
        return (is_known or cluster in self.base.ids) and cluster in self.ids

    def _has(self, group: Group) -> bool:
        return not group.rows or self.ids_of(np.array(group.rows[:1]))[0] == group.id


def _mapped(ids: Array, mapping: Mapping[int, int]) -> Array:
    if not mapping:
        return ids.astype(np.intp)
    table = np.arange(max([ids.max(initial=0), *mapping]) + 1)
    table[list(mapping)] = list(mapping.values())
    return table[ids]


def find_offshoots(partition: Partition, groups: Groups, sample: Array) -> dict[int, int]:
    """The model's clusters that are mostly a large part of a person's group, with that group."""
    if not groups.keepers:
        return {}
    sizes, found = Counter(partition.place(sample)[0].tolist()), {}
    for parent, rows, ids in _as_placed(partition, groups):
        for cluster, count in Counter(ids).most_common():
            is_part = count >= _OFFSHOOT * len(rows) and 2 * count > sizes[cluster]
            if is_part and cluster not in groups.keepers:
                found[cluster] = parent
    return found


def find_drains(partition: Partition, groups: Groups) -> dict[Pair, Array]:
    """Each person's group of which the model puts nearly all in another's, with those rows."""
    found = {}
    for source, rows, ids in _as_placed(partition, groups):
        ((target, count),) = Counter(ids).most_common(1)
        if target != source and target in groups.keepers and count / len(ids) > 1 - _OFFSHOOT:
            found[source, target] = rows[np.equal(ids, target)]
    return found


def _as_placed(partition: Partition, groups: Groups) -> Iterator[tuple[int, Array, list[int]]]:
    """Each person's group that the model does not have whole: its id, its rows and their ids."""
    if not groups.members:
        return
    every = iter(partition.place(np.concatenate([*groups.members.values()]))[0].tolist())
    for cluster, rows in groups.members.items():
        ids = list(islice(every, len(rows)))
        if ids.count(cluster) < len(ids):
            yield cluster, rows, ids
