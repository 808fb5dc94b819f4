"""The parts of a session that outlive a state."""

from __future__ import annotations

import numpy as np

from activecc.io.row_keys import features_fingerprint
from activecc.models.protocol import HasGeometry, Model
from activecc.selection.eligibility import AskableRows
from activecc.selection.strategies import make_strategy
from activecc.session.event_log import EventLog
from activecc.session.journal import Journal
from activecc.session.model_history import ModelHistory
from activecc.session.plug_in import SessionClusterer
from activecc.session.settings import Settings
from activecc.session.snapshot import Snapshot

_SAMPLE = 4_000


class Engine:
    """Takes the `first` model, which has no answers, along the `log`.

    Attributes
    ----------
    X : the features, if the model has any
    sample : a bounded number of rows that stand for all
    """

    def __init__(
        self, first: Model, n_rows: int, settings: Settings, log: EventLog, journal: Journal | None
    ) -> None:
        self.n_rows, self.settings, self.log = n_rows, settings, log
        self.X, self.sample = None, np.arange(0, n_rows, 1 + n_rows // _SAMPLE)
        if isinstance(first, HasGeometry):
            self.X, self.sample = first.distance.X, first.sample
        self.strategy = make_strategy(settings.strategy)
        self.clusterer = None if settings.clusterer is None else SessionClusterer(settings, first)
        askable = np.arange(n_rows) if settings.askable is None else np.array(settings.askable)
        self.rows = AskableRows(self.X, askable)
        self.warned_of_clusters = False
        self._history = ModelHistory(first, n_rows)
        self._snapshot: Snapshot | None = None
        if journal is not None:
            features = "" if self.X is None else features_fingerprint(self.X)
            snapshot = Snapshot(journal.path, self._history, f"{settings.stored()} {features}")
            snapshot.load(log.path)
            self._snapshot = None if journal.is_read_only else snapshot

    def along(self, log: EventLog, journal: Journal) -> Engine:
        """The same first model and settings, on another log."""
        return Engine(self._history.first, self.n_rows, self.settings, log, journal)

    def model(self) -> Model:
        """After all the events so far."""
        model = self._history.follow(self.log)
        self.save(at_once=False)
        return model

    def save(self, at_once: bool) -> None:
        if self._snapshot is not None:
            self._snapshot.save(at_once=at_once)
