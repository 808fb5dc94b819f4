"""Every record that a journal's data has ever had. Events name records by their place here."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from activecc._arrays import Array
from activecc.io.journal_file import JsonObject
from activecc.io.row_keys import RowKeys
from activecc.session.checkpoint import pack, unpack
from activecc.session.relocation import Relocation


@dataclass(frozen=True)
class Roster:
    """Each record as it was last seen.

    Attributes
    ----------
    sketches : 0 where there is none
    ids : empty if the rows have none
    order : the record in each row of the data
    former : the record that had each digest before it was edited
    """

    digests: Array = field(default_factory=lambda: np.empty(0, np.uint64))
    sketches: Array = field(default_factory=lambda: np.empty(0, np.uint64))
    ids: list[str] = field(default_factory=list)
    order: Array = field(default_factory=lambda: np.empty(0, np.int64))
    former: dict[int, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.digests)

    @cached_property
    def to_records(self) -> Relocation:
        return Relocation(self.order, len(self))

    @cached_property
    def rows(self) -> Array:
        """Each record's row, or −1 if it has left the data."""
        rows = np.full(len(self), -1)
        rows[self.order] = np.arange(len(self.order))
        return rows

    @property
    def twins(self) -> Array:
        """For each record a row with the same content, or −1."""
        if self.ids or len(self) == len(self.order):
            return self.rows
        digests, rows = np.unique(self.digests[self.order], return_index=True)
        at = np.searchsorted(digests, self.digests).clip(max=len(digests) - 1)
        return np.where(digests[at] == self.digests, rows[at], -1)

    def holds(self, keys: RowKeys) -> bool:
        """Whether the data is as it was last seen."""
        has_ids = not keys.ids or list(keys.ids) == [self.ids[n] for n in self.order.tolist()]
        return has_ids and np.array_equal(self.digests[self.order], keys.digests)

    def with_data(self, keys: RowKeys, records: Array) -> Roster:
        """`records` holds each row's record, or −1 for a new one."""
        order, is_new = records.copy(), records < 0
        order[is_new] = len(self) + np.arange(is_new.sum())
        digests, sketches = (
            np.pad(own, (0, is_new.sum())) for own in (self.digests, self.sketches)
        )
        digests[order], sketches[order] = keys.digests, keys.sketches
        ids = [keys.ids[row] for row in np.flatnonzero(is_new).tolist()] if keys.ids else []
        return Roster(digests, sketches, self.ids + ids, order)

    def change_from(self, earlier: Roster) -> JsonObject:
        is_changed = np.ones(len(self), bool)
        is_changed[: len(earlier)] = self.digests[: len(earlier)] != earlier.digests
        records = np.flatnonzero(is_changed)
        return {
            "order": pack(np.diff(self.order, prepend=0), "<i4"),
            "records": pack(np.diff(records, prepend=0), "<i4"),
            "digests": pack(self.digests[records], "<u8"),
            "sketches": pack(self.sketches[records], "<u8"),
        } | ({"ids": [self.ids[n] for n in records.tolist()]} if self.ids else {})

    def after(self, change: JsonObject) -> Roster:
        order, records = (unpack(change[part], "<i4").cumsum() for part in ("order", "records"))
        more = max(0, records.max(initial=-1) + 1 - len(self))
        digests, sketches = (np.pad(own, (0, more)) for own in (self.digests, self.sketches))
        digests[records] = unpack(change["digests"], "<u8")
        sketches[records] = unpack(change["sketches"], "<u8")
        named = zip(records.tolist(), change.get("ids", ()), strict=False)
        ids = self.ids + [str(name) for record, name in named if record >= len(self)]
        if not 0 <= order.min() <= order.max() < len(digests):
            raise ValueError("it names records that the journal does not have")
        edited = records[records < len(self)]
        former = dict(zip(self.digests[edited].tolist(), edited.tolist(), strict=True))
        return Roster(digests, sketches, ids, order, self.former | former)
