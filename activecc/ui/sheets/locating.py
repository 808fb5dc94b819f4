"""Finding a sheet's rows in data that may have changed since the sheet was written."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from activecc._arrays import Array
from activecc.io.row_keys import RowKeys
from activecc.session.journal import Journal
from activecc.ui.sheets.layout import Key


class Locator:
    """The journal knows the data's earlier orders, and what its edited records were.

    Attributes
    ----------
    explains_losses : whether a key that does not fit may be due to a change of this data
    """

    def __init__(
        self, sheet: Iterable[Key], keys: RowKeys, journal: Journal, others: Sequence[RowKeys]
    ) -> None:
        self._keys, sheet, earlier = keys, list(sheet), journal.earlier_places
        self._recipes = keys, *others
        self._former: dict[int, list[str]] = {}  # by row
        rows = journal.roster.rows
        for digest, record in journal.roster.former.items():
            self._former.setdefault(int(rows[record]), []).append(f"{digest:016x}")
        orders = [np.arange(len(keys.digests)), *(() if keys.ids else earlier)]
        fits = [sum(self._fit(key, places) for key in sheet) for places in orders]
        # Equal rows fit in several orders, and the sheet as a whole shows which is its own.
        self._orders = [orders[n] for n in np.argsort(np.negative(fits), kind="stable")]
        self.explains_losses = max(fits) > 0 and bool(keys.ids or earlier)

    def _digests_of(self, row: int) -> list[str]:
        return [*(keys.digest(row) for keys in self._recipes), *self._former.get(row, ())]

    def _fit(self, key: Key, places: Array) -> int:
        return sum(key.intact(key.rows(self._keys, places), self._digests_of))

    def find(self, key: Key) -> tuple[list[int], list[bool]]:
        """Each row of the key, or −1 if it was removed, and whether it is the sheet's record."""
        rows = key.rows(self._keys, max(self._orders, key=lambda places: self._fit(key, places)))
        return rows, key.intact(rows, self._digests_of)
