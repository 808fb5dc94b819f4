"""When a session notes in its journal what it has shown."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from activecc.errors import FileError
from activecc.models.protocol import Regroups
from activecc.session.checkpoint import Checkpoint
from activecc.session.engine import Engine
from activecc.session.events import Within
from activecc.session.journal import Store
from activecc.session.state import State

EVERY = 12  # events, so that few are replayed on other data after a crash
_BYTES_PER_EVENT = 2_000  # large checkpoints come so much less often


class Checkpoints:
    def __init__(self, engine: Engine, store: Store | None) -> None:
        self._engine = engine
        self._store = None if store is None or store.is_read_only else store
        last = next(
            (e for e in reversed(store.events if store else ()) if not isinstance(e, Within)), None
        )
        is_current = isinstance(last, Checkpoint) and (last.fit, last.settings) == engine.keys
        self._noted_at = len(engine.log.events) if is_current else None
        self._is_complete, self._interval = is_current, EVERY

    def glimpsed(self, state: State) -> None:
        """Now and then, and only for the rows that cost no time."""
        n_events = len(self._engine.log.events)
        if self._noted_at is None or n_events >= self._noted_at + self._interval:
            self._interval = max(EVERY, self._note(state, is_complete=False) // _BYTES_PER_EVENT)

    def handed_out(self, state: State) -> None:
        """All rows, since they may now be in a user's files."""
        if self._noted_at != len(self._engine.log.events) or not self._is_complete:
            self._note(state, is_complete=True)

    def _note(self, state: State, is_complete: bool) -> int:
        """Returns the checkpoint's size in bytes."""
        if self._store is None or not isinstance(state.model, Regroups):
            return 0
        outline = state.model.outline(state.ids_of)
        if is_complete := is_complete or len(outline.rows) == state.n_rows:
            ids, confidence = state.placed
        else:
            ids, confidence = np.full(state.n_rows, -1), np.zeros(state.n_rows)
            ids[outline.rows], confidence[outline.rows] = state.place(outline.rows)
        checkpoint = Checkpoint.of(*self._engine.keys, ids, confidence, outline)
        # Looking at the result must work also when the journal takes no more.
        with suppress(FileError):
            self._store.append(replace(checkpoint, merged=state.groups.retired))
        self._noted_at, self._is_complete = len(self._engine.log.events), is_complete
        return len(checkpoint.packed)
