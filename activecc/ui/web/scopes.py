"""What a page works on: all rows, or the rows that one group had at some time."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field

import numpy as np

from activecc._arrays import Array
from activecc.describe.atlas import Atlas
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.views import SessionViews


@dataclass
class Scope:
    """A page's row numbers count within `rows`, which are the whole table's.

    When its `cluster` gains or loses rows there is a new scope, with another `number`.
    `controllers` are by token.
    """

    number: int
    cluster: int | None
    rows: Array
    controllers: dict[str, AnnotatorController]
    _atlas: Atlas | None = None
    _drawing: threading.Lock = field(default_factory=threading.Lock)

    @property
    def views(self) -> SessionViews:
        return next(iter(self.controllers.values())).views

    def atlas(self) -> Atlas:
        """Drawn once, which takes seconds, so under a lock that no answer waits for."""
        with self._drawing:
            if self._atlas is None:
                self._atlas = Atlas(self.views.dataset.X, self.views.sample)
            return self._atlas

    def places_of(self, older: Scope, rows: tuple[int, ...]) -> list[int] | None:
        """The numbers here of an older scope's rows, unless one of them has left."""
        if not all(0 <= row < len(older.rows) for row in rows):
            return None
        own = older.rows[list(rows)]
        return np.searchsorted(self.rows, own).tolist() if np.isin(own, self.rows).all() else None


class Superseded(Exception):
    """The page's row numbers no longer hold, so it must be loaded anew."""

    def __init__(self, what_became: str = "") -> None:
        super().__init__(
            f"That group has changed, so the page was drawn anew. {what_became}".strip()
        )
