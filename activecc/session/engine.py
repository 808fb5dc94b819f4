"""The parts of a session that outlive a state."""

from __future__ import annotations

import hashlib
import pathlib
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from activecc._arrays import Array
from activecc.io.row_keys import features_fingerprint
from activecc.models.predictor import Predictor
from activecc.models.protocol import HasGeometry, Model
from activecc.selection.eligibility import AskableRows
from activecc.selection.strategies import make_strategy
from activecc.session.checkpoint import Checkpoint
from activecc.session.event_log import EventLog
from activecc.session.events import Stored
from activecc.session.model_history import ModelHistory
from activecc.session.plug_in import SessionClusterer
from activecc.session.recall import Recall
from activecc.session.settings import Settings
from activecc.session.snapshot import Snapshot

_SAMPLE = 4_000
_PROBES = 64
_KEY_DIGITS = 16


class Engine:
    """Takes the `first` model, which has no answers, along the `log`.

    `reading` says how the user asked for the features to be made.

    A model without features has its data known by the fingerprint of the `records`.

    Attributes
    ----------
    X : the features, if the model has any
    sample : a bounded number of rows that stand for all
    """

    def __init__(
        self,
        first: Model,
        n_rows: int,
        settings: Settings,
        log: EventLog,
        reading: str = "",
        records: str = "",
    ) -> None:
        self.first, self.n_rows, self.settings, self.log = first, n_rows, settings, log
        self.X, self.sample = None, np.arange(0, n_rows, 1 + n_rows // _SAMPLE)
        if isinstance(first, HasGeometry):
            self.X, self.sample = first.distance.X, first.sample
        self.strategy = make_strategy(settings.strategy)
        self.clusterer = None if settings.clusterer is None else SessionClusterer(settings, first)
        askable = np.arange(n_rows) if settings.askable is None else np.array(settings.askable)
        self.rows = AskableRows(self.X, askable)
        self.warned_of_clusters = False
        self._reading, self._records = reading, records
        self._history = ModelHistory(first, n_rows)
        self._snapshot: Snapshot | None = None
        self._recall: Recall | None = None

    @cached_property
    def keys(self) -> tuple[str, str]:
        """Digests of what the results rest on: what may just change, and what the user set."""
        features = self._records if self.X is None else features_fingerprint(self.X)
        # Another machine or library may round otherwise, which shows in the first chances.
        probes = self.first.p_same(np.arange(min(_PROBES, self.n_rows) // 2 * 2).reshape(-1, 2))
        settings = self.settings.stored()
        fit = _source_digest(), features, probes.tobytes(), settings.pop("askable", None)
        del settings["strategy"]
        return _digest(fit), _digest((settings, self._reading))

    def take(self, event: Stored) -> None:
        if not isinstance(event, Checkpoint) or event.counts_for(*self.keys):
            self.log.apply(event)

    def cache_in(self, file: pathlib.Path, is_read_only: bool) -> None:
        snapshot = Snapshot(file, self._history, repr(self.keys))
        snapshot.load(self.log.path)
        self._snapshot = None if is_read_only else snapshot

    def model(self, n_entries: int) -> Model:
        """After so many entries of the log's path."""
        model = self._history.follow(self.log)
        self.save(at_once=False)
        is_latest = n_entries == len(self.log.path)
        return model if is_latest else self._history.earlier(self.log, n_entries)

    def recall(self, predictor: Predictor) -> Recall:
        """Every predictor has the same metric, so one will do."""
        self._recall = self._recall or Recall(predictor, self.X)
        return self._recall

    @property
    def lag(self) -> int:
        """How many steps the model is behind the log."""
        return self._history.lag(self.log)

    def strangers(self) -> Sequence[Array]:
        return self._history.strangers(self.log)

    def save(self, at_once: bool) -> None:
        if self._snapshot is not None:
            self._snapshot.save(at_once=at_once)


def _digest(parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:_KEY_DIGITS]


@cache
def _source_digest() -> str:
    """Other code may give other results, and means something else by a state."""
    sources = sorted(pathlib.Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
