"""Finding a file's rows again by their digests, in data that was sorted, cut or extended."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc._text import count, listing
from activecc.errors import InputError
from activecc.io.constraint_files.records import DigestRule, Records
from activecc.io.constraint_files.rows import Ends, Place, RowNaming, warn
from activecc.io.digests import RECIPE

BY_POSITION_CURE = (
    "If it is for these rows in this order, delete its digests or, for pairs, pass --format lines "
    "(in Python, read_constraints without data=)."
)
_FEWEST_KNOWN = 0.1  # with a smaller share of known records, it is other data, as for a journal


@dataclass(frozen=True)
class Marked:
    """The `digests` of the ends in a mask, which has a line for each of the file's constraints."""

    rule: DigestRule
    mask: Array
    digests: Array


def stated_positions(ends: Ends, naming: RowNaming, place: Place) -> Array:
    """They may lie beyond the data as it is now."""
    return RowNaming(one_based=naming.one_based).by_position(ends, place)


def find_rows(
    origin: str, stated: Array, marks: Iterable[Marked], naming: RowNaming, place: Place
) -> tuple[Array, Array]:
    """The row that each of the `stated` positions has now, and which lines can be kept."""
    assert naming.records is not None and naming.n_rows is not None
    rows, is_bare = stated.copy(), np.ones(stated.shape, bool)
    for marked in marks:
        rows[marked.mask] = _found(origin, stated[marked.mask], marked, naming.records)
        is_bare[marked.mask] = False
    has_moved = (rows != stated).any()
    for number, end in np.argwhere(is_bare & (has_moved | (rows >= naming.n_rows)))[:1].tolist():
        raise InputError(
            f"{place(number)}: row {stated[number, end] + naming.one_based} has no digest, and "
            + (
                "the data's rows have moved since the file was written. It may mean the row that "
                "was there then, or the one that is there now. Move it to a file of its own."
                if has_moved
                else f"is out of range. The data has {naming.n_rows:,} rows."
            )
        )
    # Two equal rows of which one is left would make a pair of a row with itself.
    is_kept = (rows.min(axis=1) >= 0) & np.diff(rows, axis=1).all(axis=1)
    if not is_kept.all():
        n_gone = len(np.unique(stated[rows < 0])) or int((~is_kept).sum())
        noun = "answers" if rows.shape[1] == 2 else "lines"  # a line of labels may have none
        warn(
            f"{origin}: left out {(~is_kept).sum():,} of {len(rows):,} {noun}, which are about "
            f"{count(n_gone, 'row')} since removed or edited. The first is at "
            f"{place(int(is_kept.argmin())).removeprefix(origin + ', ')}."
        )
    return rows, is_kept


def _found(origin: str, stated: Array, marked: Marked, records: Records) -> Array:
    rule = marked.rule
    if rule.recipe > RECIPE:
        raise InputError(f"{origin} is from a newer activecc. Upgrade to read it.")
    if missing := records.missing(rule):
        raise InputError(
            f"{origin} is for other data: it knows its rows by the columns {listing(missing)}, "
            f"which this data lacks. {BY_POSITION_CURE}"
        )
    # Numbered in the order of the digests, and then of the positions.
    ends = pd.DataFrame({"digest": marked.digests, "row": stated}).groupby(["digest", "row"])
    index = ends.size().index
    wanted, then = (index.get_level_values(level).to_numpy() for level in (0, 1))
    best = np.full(len(wanted), -1)
    for digests in records.digests_by(rule):
        best = max(best, _match(wanted, then, digests), key=lambda rows: (rows >= 0).sum())
        if best.min() >= 0:
            break
    if (n_known := int((best >= 0).sum())) < _FEWEST_KNOWN * len(best):
        raise InputError(f"{origin} {_why_not(rule, n_known, len(best))} {BY_POSITION_CURE}")
    return best[ends.ngroup().to_numpy()]


def _match(wanted: Array, then: Array, digests: Array) -> Array:
    """Of equal rows, each keeps its position if it can, and the others follow in their order."""
    stays = (then < len(digests)) & (digests[then.clip(max=len(digests) - 1)] == wanted)
    is_taken = np.isin(np.arange(len(digests)), then[stays])
    order = np.lexsort((is_taken, digests))
    first, stop = (np.searchsorted(digests[order], wanted[~stays], s) for s in ("left", "right"))
    turn = np.arange(len(first)) - np.searchsorted(wanted[~stays], wanted[~stays])
    rows = then.copy()
    # Where copies of a record were removed, one that is left stands for them.
    rows[~stays] = np.where(first < stop, order[np.minimum(first + turn, stop - 1)], -1)
    return rows


def _why_not(rule: DigestRule, n_known: int, n_records: int) -> str:
    if rule.n_first:
        return (
            f"holds only for the {rule.n_first:,} rows of its journal in their order, and this "
            "data does not start with them. Export it again with --data and the data as it was."
        )
    known = f"only {n_known:,}" if n_known else "none"
    by = f"the columns {listing(rule.columns)}" if rule.columns else "the X of Session(X)"
    return (
        f"is for other data: of its {count(n_records, 'record')}, this data has {known}. "
        f"It knows them by their values in {by}."
    )
