"""Sheets with questions on one group's sub-groups. Their keys name rows of the whole table.

"Different" means less inside a group than outside it, and a key does not tell which it is. So the
journal notes the keys that were asked inside a group.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from activecc._arrays import Array
from activecc.errors import InputError
from activecc.session.journal import Journal
from activecc.ui.sheets.reading import Reply

_NOTE = "asked in group "


def note_asked(journal: Journal, cluster: int, keys: list[str]) -> None:
    note = f"{_NOTE}{cluster}"
    journal.amend(source={note: list(dict.fromkeys([*journal.source.get(note, []), *keys]))})


def _notes(journal: Journal) -> list[tuple[str, list[str]]]:
    return [(note, keys) for note, keys in journal.source.items() if note.startswith(_NOTE)]


def group_of(journal: Journal, replies: list[Reply]) -> str | None:
    """The id of the group inside which these were asked, if they were."""
    keys = {reply.key for reply in replies}
    return next(
        (n.removeprefix(_NOTE) for n, own in _notes(journal) if keys and keys <= set(own)), None
    )


def check_level(path: Path, journal: Journal, replies: list[Reply], is_inside: bool) -> None:
    group = group_of(journal, replies)
    if group is not None and not is_inside:
        raise InputError(
            f"{path} asks about the sub-groups of group {group}. Add --refine {group}."
        )
    if group is None and is_inside and replies:
        raise InputError(f"{path} asks about the whole data. Read it without --refine.")


def within(rows: Array, replies: list[Reply]) -> list[Reply]:
    """The replies whose records are all among the `rows`, with their places among those."""
    places = {row: place for place, row in enumerate(rows.tolist())} | {-1: -1}
    return [
        replace(reply, rows=tuple(places[row] for row in reply.rows))
        for reply in replies
        if all(row in places for row in reply.rows)
    ]
