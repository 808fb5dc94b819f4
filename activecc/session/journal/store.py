"""Where a session keeps its events: in a journal, or among those of the session that it refines."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from activecc.session.events import Stored


class Store(Protocol):
    @property
    def events(self) -> Sequence[Stored]: ...

    @property
    def is_read_only(self) -> bool: ...

    @property
    def snapshot_file(self) -> Path | None: ...

    def append(self, *events: Stored) -> None:
        """All of them or, with an error, none."""
