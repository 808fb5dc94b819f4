"""What stored sheets rely on. The columns' names and the keys' forms never change."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from activecc.io.row_keys import RowKeys

ANSWER, ANNOTATOR, KEY = "answer", "annotator", "key"
NONE = "none"
# A key starts with a letter, which also keeps a spreadsheet from converting it.
PAIR, CHOICE = "q", "c"


def option_column(number: int) -> str:
    return f"option {number}"


def make_key(kind: str, rows: Sequence[int], keys: RowKeys) -> str:
    """The rows of a pair, or a choice's row and examples, and then their digests."""
    names = [keys.ids[row].encode().hex() if keys.ids else str(row) for row in rows]
    digests = [keys.digest(row)[:8] for row in rows]
    if kind == CHOICE:
        digests = [hashlib.sha256("".join(digests).encode()).hexdigest()[:12]]
    return ".".join([kind, *names, *digests])


def rows_of(key: str, keys: RowKeys) -> tuple[int, ...] | None:
    """The rows that a key names, if they still hold the records that the sheet showed."""
    kind, *parts = key.split(".")
    names = {PAIR: parts[:2], CHOICE: parts[:-1]}.get(kind, [])
    try:
        rows = [keys.positions[bytes.fromhex(n).decode()] if keys.ids else int(n) for n in names]
        is_intact = make_key(kind, rows, keys) == key
    except (ValueError, KeyError, IndexError):
        return None
    return tuple(rows) if is_intact and len(set(rows)) == len(rows) > 1 and min(rows) >= 0 else None
