"""What a page works on: all rows, or the rows that one group had at some time."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field

import numpy as np

from activecc._arrays import Array
from activecc.describe.atlas import Atlas
from activecc.describe.weighting import Weighting
from activecc.errors import InputError
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.views import SessionViews

_LASTING = 5  # answers or other steps


@dataclass
class Scope:
    """A page's row numbers count within `rows`, which are the whole table's.

    When its `cluster` gains or loses rows there is a new scope, with another `number`.
    `controllers` are by token. `edition` rises when the map is to be drawn anew.
    """

    number: int
    cluster: int | None
    rows: Array
    controllers: dict[str, AnnotatorController]
    edition: int = 0
    _atlas: tuple[Weighting, Atlas] | None = None
    _drawing: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        self._mapped = self._latest = self.views.weighting()
        self._latest_since = self.views.stamp

    @property
    def views(self) -> SessionViews:
        return next(iter(self.controllers.values())).views

    def follow_weights(self) -> None:
        """Early weightings come and go, so the map takes up only one that has lasted."""
        now, stamp = self.views.weighting(), self.views.stamp
        if not now.resembles(self._latest):
            self._latest, self._latest_since = now, stamp
        if stamp - self._latest_since >= _LASTING and not now.resembles(self._mapped):
            self._mapped, self.edition = now, self.edition + 1

    def atlas(self) -> Atlas:
        """Drawing takes seconds, so it is under a lock that no answer waits for."""
        if self.views.session.finds_duplicates:
            raise InputError("Duplicates have no map.")
        with self._drawing:
            weighting, views = self._mapped, self.views
            if self._atlas is None or self._atlas[0] is not weighting:
                self._atlas = weighting, Atlas(weighting.applied(views.dataset.X), views.sample)
            return self._atlas[1]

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
