"""Finding a journal's records again in data that was sorted, cut, extended or edited."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc._text import count
from activecc.errors import InputError
from activecc.io.digests import mix
from activecc.io.row_keys import RowKeys
from activecc.io.sketches import likeness
from activecc.session.journal.roster import Roster

OFFER = "add --accept-changes (in Python, accept_changes=True)"
_NAMED_ROWS = 5
_FEWEST_KNOWN = 0.1  # with a smaller share of known rows, it is other data
# An edited row is more like its old self than this share of neighbouring rows are like each other.
_UNLIKE, _LEAST_LIKENESS = 0.95, 0.3


class EditedError(InputError):
    """Only the user can tell whether some rows are still the same items."""

    def __init__(self, change: str) -> None:
        super().__init__(
            f"{change} If each row is still the same item, {OFFER} to go on with all the answers. "
            "If not, restore the data."
        )
        self.change = change


def changed_since(path: Path) -> str:
    return f"The data has changed since the journal {path} was started:"


def other_data(path: Path, change: str) -> InputError:
    return InputError(f"{changed_since(path)} {change}. Restore the data, or use a new journal.")


def places(keys: RowKeys, rows: Array) -> str:
    """Some rows as the user knows them, with their file named once."""
    some = rows[:_NAMED_ROWS].tolist()
    first, *others = (keys.ids[row] if keys.ids else keys.place(row) for row in some)
    file = "" if keys.ids else first.rpartition(", ")[0] + ", "
    more = f" and {len(rows) - len(some):,} more" if len(rows) > len(some) else ""
    return ", ".join([first, *(place.removeprefix(file) for place in others)]) + more


@dataclass(frozen=True)
class Matcher:
    """Compares the data of `keys` with the `roster` of the journal at `path`."""

    path: Path
    roster: Roster
    keys: RowKeys
    accept_changes: bool

    def records(self) -> Array:
        """Each row's record, or −1 for a new row."""
        records = self._by_id() if self.keys.ids else self._with_edits(self.by_content())
        n_known, n_rows = int((records >= 0).sum()), min(len(records), len(self.roster.order))
        if n_known < _FEWEST_KNOWN * n_rows and not (self.keys.ids and self.accept_changes):
            raise other_data(
                self.path, f"{'hardly any' if n_known else 'none'} of its rows is known"
            )
        return records

    def _by_id(self) -> Array:
        roster, digests = self.roster, self.keys.digests
        records = pd.Index(roster.ids).get_indexer(self.keys.ids)
        known = np.flatnonzero(records >= 0)
        edited = known[roster.digests[records[known]] != digests[known]]
        # Ids that are row numbers stay where they are while the rows move, or in another file.
        swapped = edited[np.isin(digests[edited], roster.digests[records[edited]])]
        if 2 * len(swapped) > len(edited) and not self.accept_changes:
            raise EditedError(
                f"{changed_since(self.path)} the ids {places(self.keys, swapped)} now stand for "
                "records that had other ids."
            )
        if 2 * len(edited) > len(known) and not self.accept_changes:
            unlike = edited[self._likeness(records[edited], edited) <= self._unlike]
            if 2 * len(unlike) > len(known):
                raise EditedError(
                    f"{changed_since(self.path)} most records are unlike those that had their ids "
                    f"({places(self.keys, unlike)})."
                )
        return records

    def by_content(self, with_neighbours_only: bool = False) -> Array:
        """Among equal rows, those in the same place or with the same neighbours go first."""
        roster, digests = self.roster, self.keys.digests
        known = np.r_[roster.order, np.flatnonzero(roster.rows < 0)]
        records, is_free = np.full(len(digests), -1), np.ones(len(known), bool)
        if len(digests) == len(roster.order) and not with_neighbours_only:
            unmoved = np.flatnonzero(roster.digests[roster.order] == digests)
            records[unmoved], is_free[unmoved] = roster.order[unmoved], False
        for shifts in ((1, -1), (1,), (-1,), ())[: 3 if with_neighbours_only else 4]:
            old, new = np.flatnonzero(is_free), np.flatnonzero(records < 0)
            then, now = (_with_neighbours(d, shifts) for d in (roster.digests[known], digests))
            at = _numbered(then[old]).get_indexer(_numbered(now[new]))
            records[new[at >= 0]], is_free[old[at[at >= 0]]] = known[old[at[at >= 0]]], False
        free = set(known[is_free].tolist()) if roster.former else set()
        for row in np.flatnonzero(records < 0).tolist() if free else ():
            if (record := roster.former.get(int(digests[row]))) in free:
                records[row] = record
                free.remove(record)
        return records

    def _with_edits(self, records: Array) -> Array:
        """A changed row may be an old one if it stands between the same two unchanged rows."""
        order, records = self.roster.order, self._with_same_words(records)
        is_gone = ~np.isin(order, records)
        rows = np.flatnonzero((records < 0) | np.isin(records, order))  # not those that came back
        old_gaps = dict(_gaps(order, is_gone))
        new_gaps = {ends: rows[run] for ends, run in _gaps(records[rows], records[rows] < 0)}
        is_minor = 2 * is_gone.sum() <= len(order)
        for ends in new_gaps.keys() & old_gaps.keys():
            old, new = order[old_gaps[ends]], new_gaps[ends]
            is_in_place = len(old) == len(new) or (ends[1] < 0 and len(old) < len(new))
            if is_in_place and is_minor and self.accept_changes:
                records[new[: len(old)]] = old
            elif self.roster.sketches[old].any():
                # At the data's ends, rows are often dropped and added in equal numbers.
                is_pinned = len(old) == len(new) and (len(old) == 1 or min(ends) >= 0)
                self._match_alike(records, old, new, _LEAST_LIKENESS if is_pinned else self._unlike)
            elif is_in_place and is_minor:
                where = places(self.keys, new[: len(old)])
                raise EditedError(f"{changed_since(self.path)} there is an edit in {where}.")
        return records

    def _with_same_words(self, records: Array) -> Array:
        """A row whose sketch is that of just one missing record is that one, wherever it stands."""
        records, gone = records.copy(), np.setdiff1d(self.roster.order, records)
        if len(gone) and len(new := np.flatnonzero(records < 0)):
            then = pd.Series(gone, self.roster.sketches[gone])
            now = pd.Series(new, self.keys.sketches[new])
            then, now = (one[~one.index.duplicated(False) & (one.index > 0)] for one in (then, now))
            then, now = then.align(now, join="inner")
            records[now.to_numpy()] = then.to_numpy()
        return records

    def _match_alike(self, records: Array, old: Array, new: Array, unlike: float) -> None:
        """In their order, counted from either end of the gap."""
        size = min(len(old), len(new))
        for part in (slice(size), slice(-size, None)):
            then, now = old[part], new[part]
            is_alike = self._likeness(then, now) > unlike
            if 2 * is_alike.sum() >= size:
                is_alike &= (records[now] < 0) & ~np.isin(then, records[new])
                records[now[is_alike]] = then[is_alike]

    def _likeness(self, records: Array, rows: Array) -> Array:
        return likeness(self.roster.sketches[records], self.keys.sketches[rows])

    @cached_property
    def _unlike(self) -> float:
        sketches = self.roster.sketches[self.roster.order]
        neighbours = likeness(sketches[1:], sketches[:-1])
        return max(_LEAST_LIKENESS, np.quantile(neighbours, _UNLIKE) if len(neighbours) else 0)


def _with_neighbours(digests: Array, shifts: tuple[int, ...]) -> Array:
    keys = digests
    for shift in shifts:
        keys = mix(keys) ^ np.roll(digests, shift)
    return keys


def _numbered(keys: Array) -> pd.Index:
    """Equal keys differ by how many came before them."""
    earlier = pd.Series(keys).groupby(keys).cumcount().to_numpy(np.uint64)
    return pd.Index(mix(keys) + earlier)


def _gaps(records: Array, is_unmatched: Array) -> Iterator[tuple[tuple[int, int], Array]]:
    """Each run of unmatched rows, with the records on both sides. The data's ends count as −1."""
    padded = np.r_[-1, records, -1].tolist()
    edges = np.flatnonzero(np.diff(is_unmatched, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2).tolist():
        yield (padded[start], padded[stop + 1]), np.arange(start, stop)


def describe_change(before: Roster, after: Roster, keys: RowKeys) -> str:
    """Empty if the rows were only re-sorted."""
    was_there = np.isin(after.order, before.order)
    old = np.flatnonzero(was_there)
    edited = old[before.digests[after.order[old]] != keys.digests[old]]
    n_added, n_removed = len(was_there) - len(old), len(before.order) - len(old)
    parts = [f"{count(n_added, 'row')} added"] if n_added else []
    parts += [f"{count(n_removed, 'row')} removed"] if n_removed else []
    parts += [f"{count(len(edited), 'row')} edited ({places(keys, edited)})"] if len(edited) else []
    return ", ".join(parts)
