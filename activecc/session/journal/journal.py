"""The journal: settings, a fingerprint of the data, and the events."""

from __future__ import annotations

import os
import warnings
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from activecc._arrays import Matrix
from activecc.errors import ActiveCCWarning, FileError, InputError
from activecc.io.journal_file import FORMAT_KEY, JsonObject, Lines, LineWriter, damaged, read_lines
from activecc.io.row_keys import RowKeys, RowName
from activecc.session.events import Event, Name, Step, Undo
from activecc.session.journal.changes import EditedError, check_data, describe, lost_rows
from activecc.session.journal.codec import Locate, decode, encode

VERSION = 3
_DATA_FIELDS = {"rows": int, "fingerprint": str, "ids": bool}


class Journal:
    """A session's log on disk. `Journal.open` is for writing, `Journal.read` for looking.

    Attributes
    ----------
    events : what happened, by the rows' positions in the data as it is now
    source : where the data was found, and how it was read
    is_read_only : whether it was opened only for looking
    """

    def __init__(self, path: Path, lines: Lines, writer: LineWriter | None = None) -> None:
        self.path = path
        self._settings: dict[str, Any] = {}
        self.source: dict[str, Any] = {}
        self.events: list[Event] = []
        self._numbers: dict[int, int] = {}  # by the id of each event
        self._writer, self.is_read_only = writer, writer is None
        self._keys: RowKeys | None = None
        self._data: JsonObject = {}
        self._records: list[tuple[int, JsonObject]] = []
        self._version = VERSION
        self._last_number = 0
        self._header_line = min(lines.records, default=1)
        self._closed_because = "is not open for writing. Open it again."
        for line, record in _once(lines.records):
            with self._reading(line):
                self._take(line, record)

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        X: Matrix,
        settings: dict[str, Any],
        *,
        keys: RowKeys | None = None,
        source: dict[str, Any] | None = None,
        accept_changes: bool = False,
    ) -> Journal:
        """Create or resume a journal, as its only writer.

        `settings` and `source` are stored only in a new journal; `amend` changes them. With `keys`
        the data is recognised by its records and not by the features `X`.
        """
        path = Path(path).expanduser()
        writer = LineWriter(path)
        try:
            journal = cls(path, writer.found, writer)
            if writer.found.records:
                journal.attach(X, keys, accept_changes)
                if writer.found.torn:
                    _warn(f"The last line of {path} was never finished, and is left out.")
                if journal._version < VERSION:
                    journal._write({"event": "amend", FORMAT_KEY: VERSION})
            else:
                header = {FORMAT_KEY: VERSION, "settings": settings, "data": describe(X, keys)}
                journal._write(header | ({"source": source} if source else {}))
                journal._keys = keys
        except BaseException:
            writer.close()
            raise
        return journal

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Journal:
        """Look at a journal, even one in use. Its events come with `attach` or `detach`."""
        path = Path(path).expanduser()
        lines = read_lines(path)
        if not lines.records:
            raise InputError(f"The journal {path} is empty. Answer some questions first.")
        return cls(path, lines)

    @property
    def settings(self) -> dict[str, Any]:
        """The session's arguments. Where rows have ids, `askable` is stored by them."""
        keys, askable = self._keys, self._settings.get("askable")
        if keys is None or keys.ids is None or askable is None:
            return self._settings
        rows = sorted(keys.positions[name] for name in askable if name in keys.positions)
        return self._settings | {"askable": rows}

    @property
    def n_rows(self) -> int:
        """How many rows the data had at the start, or when changes were last accepted."""
        return self._data["rows"]

    @property
    def has_ids(self) -> bool:
        return self._data["ids"]

    def attach(self, X: Matrix, keys: RowKeys | None = None, accept_changes: bool = False) -> None:
        """Check that this is the journal's data, and find the rows of each event in it.

        With `accept_changes`, rows that were edited where they stand keep their answers.
        """
        now, self._keys = describe(X, keys), keys
        try:
            with self._reading(self._header_line):
                check_data(self.path, self._data, now, keys)
        except EditedError:
            if not accept_changes:
                raise
        if now["ids"]:
            self._follow_ids(now["fingerprint"] != self._data["fingerprint"], accept_changes)
        else:
            self._replay(self._locate_position)
            self._amend(data=now)
        if self._version == 1:
            _warn(
                f"{self.path} is from an earlier activecc. It keeps every answer and name, "
                "and its groups are worked out anew."
            )

    def _follow_ids(self, is_changed: bool, accept_changes: bool) -> None:
        keys = self._keys
        assert keys is not None
        accepted: dict[str, str] = self._data.get("accepted", {})
        edited: dict[str, str] = {}
        removed: dict[str, None] = {}

        def locate(stored: RowName, digest: str | None) -> int | None:
            if (row := keys.positions.get(name := str(stored))) is None:
                removed[name] = None
            elif digest is not None and keys.digest(row) not in (digest, accepted.get(name)):
                edited[name] = keys.digest(row)
                return row if accept_changes else None
            return row

        lost = self._replay(locate)
        if accept_changes and edited:
            self._amend(data={"accepted": accepted | edited})
            edited.clear()
        if edited or removed:
            _warn(
                f"The data has changed: {lost} of the journal's entries are about rows that were "
                "since edited or removed. They stay in the journal, but are not used. "
                + lost_rows(list(edited), list(removed))
            )
        elif is_changed:
            _warn("The data has changed since the journal began. Answers follow their rows' ids.")

    def detach(self) -> list[str] | None:
        """Load the events without the data. If rows have ids, return those of the positions."""
        if not self._data["ids"]:
            self._replay(self._locate_position)
            return None
        positions: dict[str, int] = {}
        self._replay(lambda name, _: positions.setdefault(str(name), len(positions)))
        return list(positions)

    def append(self, *events: Event) -> None:
        """Put events on disk: all of them or, with an error, none."""
        numbers = {id(event): n for n, event in enumerate(events, self._last_number + 1)}
        known, records = ChainMap(numbers, self._numbers), []
        for event in events:
            records.append({"n": numbers[id(event)]} | encode(event, self._keys))
            if isinstance(event, Undo):
                records[-1]["of"] = known[id(event.step)]
        if records:
            self._write(records[0] if len(records) == 1 else {"event": "batch", "events": records})
        self.events += events
        self._numbers |= numbers

    def amend(
        self, settings: dict[str, Any] | None = None, source: dict[str, Any] | None = None
    ) -> None:
        """Store the settings, and the parts of the source, that differ from the stored ones."""
        self._amend(settings=settings or {}, source=source or {})

    def _amend(self, **parts: JsonObject) -> None:
        record: JsonObject = {}
        for part, given in parts.items():
            stored = self._data if part == "data" else getattr(self, part)
            if changes := {k: v for k, v in given.items() if stored.get(k) != v}:
                record[part] = changes
        if self._keys and self._keys.ids and (rows := record.get("settings", {}).get("askable")):
            record["settings"]["askable"] = [self._keys.ids[row] for row in rows]
        if record and self.is_read_only:
            self._take(0, {"event": "amend"} | record)
        elif record:
            self._write({"event": "amend"} | record)

    def close(self, because: str | None = None) -> None:
        """`because` ends the sentence "The journal NAME", for whoever tries to write on."""
        if self._writer is not None:
            writer, self._writer = self._writer, None
            self._closed_because = because or self._closed_because
            writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _write(self, record: JsonObject) -> None:
        if self._writer is None:
            raise FileError(f"The journal {self.path} {self._closed_because}")
        self._writer.append(record)
        self._take(0, record)

    def _take(self, line: int, record: JsonObject) -> None:
        if FORMAT_KEY in record:
            self._version = _field(record, FORMAT_KEY, int)
        if self._version > VERSION:
            raise InputError(f"{self.path} is from a newer activecc. Upgrade to open it.")
        if not self._data:
            self._data = {k: _field(record["data"], k, kind) for k, kind in _DATA_FIELDS.items()}
        elif record["event"] != "amend":
            for part in record["events"] if record["event"] == "batch" else [record]:
                self._last_number = max(self._last_number, part["n"])
                if line:
                    self._records.append((line, part))
        self._data |= record.get("data", {})
        self._settings |= record.get("settings", {})
        self.source |= record.get("source", {})

    def _replay(self, locate: Locate) -> int:
        """Fill `events`, and count the records whose rows are gone."""
        self.events, self._numbers, lost = [], {}, 0
        steps: dict[int, Step] = {}  # those that can still be undone, by number
        for line, record in self._records:
            with self._reading(line):
                event = decode(record, locate, steps)
            if event is None:
                lost += record["event"] != "undo"
                continue
            self.events.append(event)
            self._numbers[id(event)] = record["n"]
            if isinstance(event, Undo):
                del steps[record["of"]]
            elif not isinstance(event, Name):
                steps[record["n"]] = event
        return lost

    def _locate_position(self, row: RowName, _: str | None) -> int:
        if not isinstance(row, int) or not 0 <= row < self._data["rows"]:
            raise ValueError(f"there is no row {row!r}")
        return row

    @contextmanager
    def _reading(self, line: int) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            fault = f"{error} is missing" if isinstance(error, KeyError) else str(error)
            raise damaged(self.path, line, fault, is_header=line == self._header_line) from error


def _field(record: JsonObject, key: str, kind: type) -> Any:
    if not isinstance(record[key], kind):
        raise TypeError(f"{key!r} has the wrong type")
    return record[key]


def _once(records: dict[int, JsonObject]) -> Iterator[tuple[int, JsonObject]]:
    """Leave out doubled lines. Every action has its own number, so no two true lines are equal.

    An amendment has none and may well recur, and to take it twice does no harm.
    """
    seen: set[str] = set()
    for line, record in records.items():
        if (text := repr(record)) not in seen or record.get("event") == "amend":
            seen.add(text)
            yield line, record


def _warn(message: str) -> None:
    warnings.warn(message, ActiveCCWarning, stacklevel=4)
