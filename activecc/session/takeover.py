"""Running a notebook's cell again makes the new session before the old one is dropped."""

from __future__ import annotations

import os
from pathlib import Path
from weakref import WeakValueDictionary

from activecc.session.journal import Journal

_yielding: WeakValueDictionary[Path, Journal] = WeakValueDictionary()


def offer(journal: Journal) -> None:
    """Let a later session of this process take the journal over."""
    _yielding[journal.path.resolve()] = journal


def keep(journal: Journal) -> None:
    if _yielding.get(path := journal.path.resolve()) is journal:
        del _yielding[path]


def take(path: str | os.PathLike[str]) -> None:
    if (earlier := _yielding.pop(Path(path).expanduser().resolve(), None)) is not None:
        earlier.close("was taken over by a newer session. Use that one, and its widget.")
