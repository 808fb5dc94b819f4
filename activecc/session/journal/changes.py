"""How the data differs from what a journal knew, and whether its answers still fit."""

from __future__ import annotations

import base64
from pathlib import Path

import numpy as np

from activecc._arrays import Array, Matrix
from activecc._text import count, listing
from activecc.errors import InputError
from activecc.io.journal_file import JsonObject
from activecc.io.row_keys import RowKeys, features_fingerprint, run_length

OFFER = "add --accept-changes (in Python, accept_changes=True)"
_NAMED_ROWS = 5


class EditedError(InputError):
    """Rows were edited or added at the end, so the user may choose to go on."""

    def __init__(self, change: str) -> None:
        super().__init__(
            f"{change} If each row is still the same item, {OFFER} to go on with all the answers. "
            "If not, restore the data."
        )
        self.change = change


def describe(X: Matrix, keys: RowKeys | None) -> JsonObject:
    """What a journal stores of its data."""
    if keys is None:
        return {"rows": np.shape(X)[0], "fingerprint": features_fingerprint(X), "ids": False}
    n_rows = len(keys.digests)
    known = {"rows": n_rows, "fingerprint": keys.fingerprint(), "ids": bool(keys.ids)}
    return known if keys.ids else known | {"marks": keys.marks(n_rows)}


def check_data(path: Path, then: JsonObject, now: JsonObject, keys: RowKeys | None) -> None:
    """Raise unless each stored position or id still means the row that it meant."""
    if now["fingerprint"].split(":")[0] != then["fingerprint"].split(":")[0]:
        raise InputError(
            f"The journal {path} was started in Python by Session(X, path=...), and knows only "
            "X. Resume it that way, or carry its answers over with "
            f"`activecc export {path} --constraints FILE`."
            if keys
            else f"The journal {path} was started by `activecc label` or open_session, and knows "
            "the records and not X. Resume it with open_session(data, journal=...)."
        )
    if now["ids"] == then["ids"] and (now["ids"] or now["fingerprint"] == then["fingerprint"]):
        return
    start = f"The data has changed since the journal {path} was started:"
    change, may_go_on = _compare(then, now, keys)
    if may_go_on:
        raise EditedError(f"{start} {change}.")
    raise InputError(
        f"{start} {change}, so its answers could land on the wrong rows. Restore the data, or use "
        f"a new journal. `activecc export {path} --constraints FILE` writes the answers by the "
        "rows' old positions."
    )


def _compare(then: JsonObject, now: JsonObject, keys: RowKeys | None) -> tuple[str, bool]:
    """The change in words, and whether the earlier rows seem to be where they were."""
    was, grown = then["rows"], now["rows"] - then["rows"]
    sizes = f"it had {count(was, 'row')} and has {now['rows']:,}"
    if keys is None or keys.ids or then["ids"]:
        return sizes if grown else "some of its values differ", False
    if "marks" not in then:
        unknown = "some rows were edited or re-sorted, and a journal this old cannot tell which"
        return sizes if grown else unknown, not grown
    old, new = _unpack(then["marks"]), _unpack(keys.marks(was))
    runs = np.flatnonzero(old[: len(new)] != new)
    places = [_place(keys, run, run_length(was), was) for run in runs[:_NAMED_ROWS].tolist()]
    # A row that moved is now among those that differ, or was pushed past the old end.
    elsewhere = np.r_[new[runs], keys.digests[was:][-len(runs) :].astype("<u2")]
    # Some marks recur by chance, but not half of them.
    is_moved = 2 * np.isin(old[runs], elsewhere).sum() >= max(len(runs), 1)
    if grown < 0 or is_moved or 2 * len(runs) > len(old):
        what = sizes if grown else "rows were re-sorted" if is_moved else "most rows differ"
        return what + (f" (the first difference: {places[0]})" if places else ""), False
    places[1:] = [place.removeprefix(places[0].rpartition(", ")[0] + ", ") for place in places[1:]]
    more = f" and {len(runs) - len(places):,} more" if len(runs) > len(places) else ""
    parts = [f"there is an edit in {', '.join(places)}{more}"] if places else []
    parts += [f"it has {count(grown, 'more row')} at the end"] if grown else []
    return ", and ".join(parts) or "a row was edited", True


def _unpack(marks: str) -> Array:
    return np.frombuffer(base64.b64decode(marks), "<u2")


def _place(keys: RowKeys, run: int, length: int, n_rows: int) -> str:
    others = min(length, n_rows - run * length) - 1
    return keys.place(run * length) + (f" or the {count(others, 'row')} after it" if others else "")


def lost_rows(edited: list[str], removed: list[str]) -> str:
    """Which of the rows with ids have answers that are not used."""
    parts = [f"edited: {listing(edited)}"] if edited else []
    parts += [f"removed: {listing(removed)}"] if removed else []
    offer = f" To keep using the answers on the edited rows, {OFFER}." if edited else ""
    return f"Rows {'; '.join(parts)}.{offer}"
