"""The views of a session whose clusters are things: many, nameless, and mostly single rows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from activecc._arrays import Array
from activecc._text import printable, shorten
from activecc.describe.duplicates.things import Things
from activecc.errors import InputError
from activecc.features.dataset import Dataset
from activecc.session import Session
from activecc.session.events import Shaping, Step
from activecc.session.proposals import Proposal
from activecc.ui.controller.duplicates.comparison import Compared, RecordComparer
from activecc.ui.controller.duplicates.deeds import deed_of
from activecc.ui.controller.history import shaped_rows
from activecc.ui.controller.views import SessionViews

_LINE_LENGTH = 160
_ROWS_COUNTED_AT_ONCE = 20_000


class DuplicateViews(SessionViews):
    """None of them takes the data's `X` for geometry."""

    question = "Are these the same thing?"
    modes = ("pairs",)

    def __init__(self, dataset: Dataset, session: Session) -> None:
        super().__init__(dataset, session)
        # A notebook may show other records than those that the model compares.
        assert session.dataset is not None and session.dataset.field_table is not None
        self._own, self._sources = session.dataset, session.dataset.field_table.sources
        self._has_proposals = False
        self.comparer = RecordComparer(dataset, session.dataset.field_table)

    def in_order(self, rows: Iterable[int]) -> list[int]:
        """Each list keeps to its side."""
        sources = self._sources
        return sorted(rows, key=lambda row: (0 if sources is None else sources[row], row))

    def compared(self, i: int, j: int) -> list[Compared]:
        """With the model's reasons, unless they would sway a spot check."""
        return self.comparer(
            i, j, () if self.session.spot_questions else self.session.explain(i, j)
        )

    def digest(self, row: int) -> str:
        cells = filter(None, (self.comparer.text(column, row) for column in self.comparer.columns))
        return shorten(" · ".join(cells), _LINE_LENGTH)

    def things(self) -> Things:
        """This clusters all rows, which the next question must not wait for."""
        session = self.session
        self._has_proposals = bool(super().proposals())
        return self._view(
            "things", lambda: Things(self._own, session.labels(), session.confidence(), self.names)
        )

    def proposals(self) -> list[Proposal]:
        """They take all rows' clusters too, so on large data they come up after a count."""
        found = super().proposals() if self.is_counted or self._has_proposals else []
        self._has_proposals = bool(found)
        return found

    @property
    def is_counted(self) -> bool:
        is_known = self._viewed_at == self.stamp and "things" in self._views
        return is_known or len(self.dataset) <= _ROWS_COUNTED_AT_ONCE

    def headline(self) -> str:
        return f"{self.things().headline}."

    def suggestion(self, cluster: int) -> str:
        return ""

    def colour(self, cluster: int) -> str:
        return "#808080"

    def title(self, cluster: int) -> str:
        mention = self.mention(cluster)
        return printable(self.names.get(cluster, "")) or mention[0].upper() + mention[1:]

    def mention(self, cluster: int) -> str:
        if cluster in self.names or not len(rows := self.rows_of(cluster)):
            return super().mention(cluster)
        return "the group of " * (len(rows) > 1) + self.records.name(int(rows[0]))

    def taken_back(self, step: Step) -> str:
        if not (isinstance(step, Shaping) and shaped_rows(step)):
            return super().taken_back(step)
        deed = deed_of(step)
        return deed.undone.format(a=self.records.name(deed.a), b=self.records.name(deed.b))

    def examples(self, cluster: int, rows: Sequence[int], rivals: Sequence[int] = ()) -> list[str]:
        return [self.digest(row) for row in rows]

    def ordered(self, rows: Array, by_doubt: bool) -> Array:
        confidence = self.session.confidence(rows)
        return rows[np.argsort(confidence if by_doubt else -confidence, kind="stable")]


def views_of(dataset: Dataset, session: Session) -> SessionViews:
    return (DuplicateViews if session.finds_duplicates else SessionViews)(dataset, session)


def duplicate_views(views: SessionViews) -> DuplicateViews:
    if not isinstance(views, DuplicateViews):
        raise InputError("This session does not look for duplicates.")
    return views
