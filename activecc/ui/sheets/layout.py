"""What stored sheets rely on. The columns' names and the keys' forms keep their meaning."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, product

from activecc._arrays import Array
from activecc.io.row_keys import RowKeys

ANSWER, ANNOTATOR, KEY = "answer", "annotator", "key"
NONE = "none"
# A key starts with a letter, which also keeps a spreadsheet from converting it.
PAIR, CHOICE = "q", "c"

_DIGITS = 8
_JOINT_DIGITS = 12  # earlier choices have one hash for all their rows
_MOST_JOINT_TRIES = 4096
_FORMS = (
    re.compile(r"q\.(\w+\.\w+)\.([0-9a-f]{8}\.[0-9a-f]{8})", re.ASCII),
    re.compile(r"c\.(\w+(?:\.\w+)+)\.([0-9a-f]+)", re.ASCII),
)


def option_column(number: int) -> str:
    return f"option {number}"


def make_key(kind: str, rows: Sequence[int], keys: RowKeys) -> str:
    """The rows of a pair, or a choice's row and examples, and then their digests."""
    names = [keys.ids[row].encode().hex() if keys.ids else str(row) for row in rows]
    digests = [keys.digest(row)[:_DIGITS] for row in rows]
    return ".".join([kind, *names, *(["".join(digests)] if kind == CHOICE else digests)])


@dataclass(frozen=True)
class Key:
    """`names` are the rows' ids, or the positions that they had when the sheet was written."""

    names: tuple[str, ...]
    digests: str

    @classmethod
    def parse(cls, text: str, has_ids: bool) -> Key | None:
        if (found := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)) is None:
            return None
        parts, digests = found[1].split("."), found[2].replace(".", "")
        try:
            names = tuple(bytes.fromhex(n).decode() if has_ids else str(int(n)) for n in parts)
        except ValueError:
            return None
        is_whole = len(digests) in (_JOINT_DIGITS, _DIGITS * len(names))
        return cls(names, digests) if is_whole and len(set(names)) == len(names) else None

    def rows(self, keys: RowKeys, places: Array) -> list[int]:
        """Where its rows are now, or −1, if `places` says so for the order that it speaks of."""
        if keys.ids:
            return [keys.positions.get(name, -1) for name in self.names]
        return [int(places[row]) if row < len(places) else -1 for row in map(int, self.names)]

    def intact(self, rows: Sequence[int], digests_of: Callable[[int], list[str]]) -> list[bool]:
        """Which of these rows hold the records that the sheet showed, by any digest they had."""
        had = [[own[:_DIGITS] for own in digests_of(row)] if row >= 0 else [] for row in rows]
        if len(self.digests) == _JOINT_DIGITS:
            tries = islice(product(*had), _MOST_JOINT_TRIES)
            joints = (hashlib.sha256("".join(one).encode()).hexdigest() for one in tries)
            return [any(joint.startswith(self.digests) for joint in joints)] * len(rows)
        return [self.digests[n * _DIGITS :][:_DIGITS] in own for n, own in enumerate(had)]
