"""From what a journal holds to an engine that has taken it."""

from __future__ import annotations

import warnings

from activecc._text import count
from activecc.errors import ActiveCCWarning
from activecc.models.protocol import Model
from activecc.session.engine import Engine
from activecc.session.event_log import EventLog
from activecc.session.events import Stored, Undo
from activecc.session.journal import Journal, Store
from activecc.session.settings import Settings
from activecc.session.upgrade import has_old_events, upgrade


def resume(
    first: Model, n_rows: int, settings: Settings, store: Store | None, reading: str
) -> Engine:
    def fresh() -> Engine:
        log = EventLog((), n_rows, store.inherited if isinstance(store, Journal) else ())
        records = store.fingerprint if isinstance(store, Journal) else ""
        return Engine(first, n_rows, settings, log, reading, records)

    if store is None:
        return fresh()
    if isinstance(store, Journal) and has_old_events(store.events):
        upgrade(store, fresh())
    engine = fresh()
    for event in store.events:
        # Of an older journal's moves, those are left whose rows have all gone.
        if isinstance(event.step if isinstance(event, Undo) else event, Stored):
            engine.take(event)
    if store.snapshot_file is not None:
        engine.cache_in(store.snapshot_file, store.is_read_only)
    if isinstance(store, Journal) and store.change:
        store.change += _of_strangers(engine)
        warnings.warn(store.change, ActiveCCWarning, stacklevel=4)
    return engine


def _of_strangers(engine: Engine) -> str:
    if not (seen := sum(map(len, engine.strangers()))):
        return ""
    rows = count(round(seen * engine.n_rows / len(engine.sample)), "new row")
    about = "About " if len(engine.sample) < engine.n_rows else ""
    return f" {about}{rows} fit{'s' * (seen == 1)} no group, and will be asked about first."
