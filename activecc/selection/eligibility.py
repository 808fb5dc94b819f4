"""Which rows and pairs may be put to one annotator."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import numpy as np
from scipy import sparse

from activecc._arrays import Array, Matrix, Pair
from activecc.constraints.closure import Closure


class AskableRows:
    """The sorted rows that are `askable`, and what tells copies of a row from other rows.

    Without features `X`, no row is a copy of another.
    """

    def __init__(self, X: Matrix | None, askable: Array) -> None:
        self._X, self.askable = X, askable
        self._contents: dict[int, int] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_contents": {}}  # hashes differ from one process to the next

    def content(self, row: int) -> int:
        if row not in self._contents:
            self._contents[row] = self._content(row)
        return self._contents[row]

    def _content(self, row: int) -> int:
        if self._X is None:
            return row
        if not sparse.issparse(self._X):
            return hash((self._X[row] + 0.0).tobytes())
        cells = slice(*self._X.indptr[row : row + 2])
        entries = zip(self._X.indices[cells].tolist(), self._X.data[cells].tolist(), strict=True)
        return hash(frozenset(entry for entry in entries if entry[1]))

    def are_askable(self, rows: Array) -> Array:
        at = np.searchsorted(self.askable, rows).clip(max=len(self.askable) - 1)
        return self.askable[at] == rows


class Eligibility:
    """`closure` is that of all answers, pruned or not; `said` holds the annotator's own."""

    def __init__(
        self,
        rows: AskableRows,
        closure: Closure,
        asked: Mapping[Pair, Collection[str | None]],
        annotator: str | None,
        said: Iterable[tuple[int, int, bool | None]],
        avoid: Collection[int],
    ) -> None:
        self.closure, self.asked, self.annotator, self.avoid = closure, asked, annotator, avoid
        self._rows = rows
        judged: list[int] = []
        shrugs: list[int] = []
        for i, j, same in said:
            (shrugs if same is None else judged).extend((i, j))
        self._shrugged = set(shrugs)
        self._unknown = {rows.content(row) for row in self._shrugged}
        self._shunned = list(Counter(shrugs) - Counter(judged)) if shrugs else []

    def is_usable(self, rows: Array) -> Array:
        """Which rows are worth showing: not those that the annotator mostly could not judge."""
        shunned = self._shunned
        if self._unknown:
            shunned = [*shunned, *filter(self._is_copy_of_unknown, rows.tolist())]
        return self._rows.are_askable(rows) & ~np.isin(rows, shunned)

    def _is_copy_of_unknown(self, row: int) -> bool:
        return row not in self._shrugged and self._rows.content(row) in self._unknown

    def is_settled(self, i: int, j: int) -> bool:
        return self.closure.relation(i, j) is not None

    def is_new(self, i: int, j: int) -> bool:
        """Whether the annotator has not had this pair, and it is a real question."""
        if self.annotator in self.asked.get((min(i, j), max(i, j)), ()):
            return False
        if self._is_copy_of_unknown(i) or self._is_copy_of_unknown(j):
            return False
        if not self._rows.are_askable(np.array([i, j])).all():
            return False
        is_taken = i in self.avoid and j in self.avoid
        return not (is_taken or i == j or self.is_copy(i, j))

    def is_copy(self, i: int, j: int) -> bool:
        return i != j and self._rows.content(i) == self._rows.content(j)

    def is_open(self, i: int, j: int) -> bool:
        return not self.is_settled(i, j) and self.is_new(i, j)
