"""What was shown at one moment, so that ids outlast a change of the data or of the release."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from activecc._arrays import Array
from activecc.errors import InputError
from activecc.models.protocol import Outline

_ABSENT, _UNKNOWN = -2, -1
_THOUSANDTHS = 1_000
_ANCHOR, _ANSWERED = 1, 2
_ID, _CONFIDENCE, _GROUP, _ROLES = range(4)


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """It changes nothing while the `fit` is the same, since the log then gives the same result.

    Otherwise the model goes on from here, if the `settings` are the same.

    Attributes
    ----------
    packed : four numbers for each row: its id, confidence, group in the model, and roles there
    moves : each later renumbering of the rows, with the number of rows after it
    merged : until it is stored, the id that each ended cluster's absent rows will have
    """

    fit: str
    settings: str
    packed: str
    moves: tuple[tuple[Array, int], ...] = ()
    merged: Mapping[int, int] = field(default_factory=dict)

    @classmethod
    def of(
        cls, fit: str, settings: str, ids: Array, confidence: Array, outline: Outline
    ) -> Checkpoint:
        """`ids` has −1 for the rows that were not worked out."""
        table = np.zeros((4, len(ids)), np.int32)
        table[_ID], table[_CONFIDENCE] = ids, np.rint(confidence * _THOUSANDTHS)
        table[_GROUP] = _UNKNOWN
        table[_GROUP, outline.rows] = outline.groups
        table[_ROLES, outline.rows] = _ANCHOR * outline.is_anchor + _ANSWERED * outline.is_answered
        return cls(fit, settings, pack(table, "<i4"))

    def __repr__(self) -> str:
        return f"Checkpoint({self.fit}, {zlib.crc32(self.packed.encode())})"

    def counts_for(self, fit: str, settings: str) -> bool:
        return fit != self.fit and settings == self.settings

    def relocated(self, places: Array, n_rows: int) -> Checkpoint:
        """Lazily, since a long journal holds many checkpoints and only the last one counts."""
        return replace(self, moves=(*self.moves, (places, n_rows)))

    def repacked(self) -> str:
        return pack(self._unpacked(), "<i4")

    def with_absent(self, earlier: Checkpoint, records: Array) -> Checkpoint:
        """With what an `earlier` one knew of `records` that have left, in case they return."""
        table, then = self._unpacked().copy(), earlier._unpacked()
        records = records[records < then.shape[1]]
        away = then[:, records]
        for ended, kept in self.merged.items():
            away[_ID, away[_ID] == ended] = kept
        # The model's groups of a cluster that is still there have changed since.
        is_there = np.isin(away[_ID], table[_ID, table[_GROUP] >= 0]) | (away[_GROUP] < 0)
        groups = np.unique(away[_GROUP], return_inverse=True)[1] + table[_GROUP].max() + 1
        away[_GROUP] = np.where(is_there, _UNKNOWN, groups)
        table[:, records] = away
        return Checkpoint(self.fit, self.settings, pack(table, "<i4"))

    @cached_property
    def ids_away(self) -> set[int]:
        """The clusters all of whose rows have left the data."""
        stored = replace(self, moves=())._unpacked()[_ID]  # noqa: SLF001
        return set(np.setdiff1d(stored[stored >= 0], self._table[_ID]).tolist())

    def _unpacked(self) -> Array:
        try:
            table = unpack(self.packed, "<i4").reshape(4, -1)
        except ValueError as error:
            cure = 'Delete its last line that has "checkpoint". That line holds no answer.'
            raise InputError(f"The journal is damaged ({error}). {cure}") from error
        for places, n_rows in self.moves:
            kept = np.flatnonzero(places[: table.shape[1]] >= 0)
            moved = np.tile(np.array([[_ABSENT], [0], [_UNKNOWN], [0]], np.int32), n_rows)
            moved[:, places[kept]] = table[:, kept]
            table = moved
        return table

    @cached_property
    def _table(self) -> Array:
        return self._unpacked()

    @property
    def is_new(self) -> Array:
        return self._table[_ID] == _ABSENT

    def ids_of(self, rows: Array) -> Array:
        """−1 where nothing was shown."""
        return self._table[_ID, rows].clip(_UNKNOWN)

    def shown(self) -> tuple[Array, Array, Array]:
        """The rows that were worked out, with their ids and confidence."""
        rows = np.flatnonzero(self._table[_ID] >= 0)
        return rows, self._table[_ID, rows], self._table[_CONFIDENCE, rows] / _THOUSANDTHS

    @cached_property
    def outline(self) -> Outline:
        rows = np.flatnonzero(self._table[_GROUP] >= 0)
        ids, _, groups, roles = self._table[:, rows]
        return Outline(rows, ids, groups, roles & _ANCHOR > 0, roles & _ANSWERED > 0)


def pack(array: Array, dtype: str) -> str:
    return base64.b64encode(zlib.compress(array.astype(dtype).tobytes())).decode()


def unpack(text: str, dtype: str) -> Array:
    try:
        return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)
    except zlib.error as error:
        raise ValueError("its packed numbers are spoilt") from error
