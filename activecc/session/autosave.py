"""A journal for a session that was given none, which the same data finds again."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from activecc.io.digests import RECIPE
from activecc.io.row_keys import features_fingerprint
from activecc.session import takeover
from activecc.session.data import SessionData
from activecc.session.events import Stored, Undo, Within
from activecc.session.journal import Journal
from activecc.session.journal.source import opening_journal, row_keys

_NAME_DIGITS = 10


def open_autosave(data: SessionData, settings: dict[str, Any], events: Sequence[Stored]) -> Journal:
    """The data's journal in the working folder, with these settings and events added to it."""
    takeover.take(path := _path_for(data))
    dataset = data.dataset
    with (
        _closed_on_error(Journal.open(path, data.X, settings))
        if dataset is None
        else opening_journal(path, dataset, dataset.options, settings, accept_changes=False)
    ) as journal:
        journal.amend(settings)
        journal.append(*_not_among(journal.events, events))
    return journal


@contextmanager
def _closed_on_error(journal: Journal) -> Iterator[Journal]:
    with ExitStack() as stack:
        yield stack.enter_context(journal)
        stack.pop_all()


def _path_for(data: SessionData) -> Path:
    """Named by the records if there are any, since their features may round otherwise next time."""
    if data.dataset is None:
        identity = features_fingerprint(data.X)
    else:
        keys = row_keys(data.dataset, {"recipe": RECIPE})
        identity = f"{keys.fingerprint()} {list(keys.ids or ())}"
    digest = hashlib.sha256(identity.encode()).hexdigest()
    return Path.cwd() / f"activecc-{digest[:_NAME_DIGITS]}.journal.jsonl"


def _not_among(held: Sequence[Stored], events: Sequence[Stored]) -> list[Stored]:
    """A cell that runs again repeats what it told the session before, which must count once."""
    unmatched, fresh = Counter(held), {}
    for event in events:
        unmatched[event] -= 1
        said = event.event if isinstance(event, Within) else event
        if id(said.step) in fresh if isinstance(said, Undo) else unmatched[event] < 0:
            fresh[id(said)] = event
    return list(fresh.values())
