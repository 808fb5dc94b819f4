"""Rows of totals among the records. Their sums give them away, in any language."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import compress, repeat

import numpy as np

from activecc._arrays import Array
from activecc._text import listing
from activecc.io.tables.cells import cell_text, is_blank
from activecc.io.tables.numbers import parse_numbers
from activecc.io.tables.table import Cells, SpooledStorage, Table

_WORDS = (
    r"(grand |sub-? ?|sous-)?tota(ls?|le|lt|al|ux)|(zwischen|gesamt)?(summ?[ae]?|ergebnis)|overall"
    r"|(ins)?gesamt|razem|celkem|toplam|итого?|всего|[合小总総總][计計]|[합소]계|average|mean"
)
TOTAL_LABEL = re.compile(rf"(?i)\W*(({_WORDS})\b(\W+\w+){{0,3}}|(\w+\W+){{1,3}}({_WORDS}))\W*")
# Each of those words has one of these, which are far quicker to look for.
_STEMS = (
    *("tota", "sum", "ergebn", "overall", "gesamt", "razem", "celkem", "toplam", "итог", "всего"),
    *("计", "計", "계", "average", "mean"),
)
_ROUNDING = 500  # a total differs from its terms' sum by at most one part in this many
# A larger table is searched only if it ends in something like a total.
_SEARCHED_ROWS = 20_000
# The odds against chance that a row needs, and what its label and its empty cells contribute.
_NEEDED_ODDS, _LABEL_ODDS, _BLANK_ODDS, _MISFIT_ODDS = 1000, 500, 30, 3


def skip_totals(table: Table, known_lines: Collection[int] = ()) -> None:
    """Take the rows of totals out of the table, and name them in its notes."""
    assert table.lines is not None
    is_total = np.isin(table.lines, list(known_lines))
    last = [column[len(table) - 1] for column in table.columns] if len(table) > 2 else []
    if last and (len(table) <= _SEARCHED_ROWS or any(is_blank(c) or _is_label(c) for c in last)):
        is_total |= _by_sums(table, is_total, [is_blank(cell) for cell in last])
    if not is_total.any() or is_total.all():
        return
    rows = (filter(None, map(cell_text, row)) for row in compress(table.rows(), is_total))
    named = [
        f"{line} ({next(row)!r})" for line, row in zip(table.lines[is_total], rows, strict=True)
    ]
    table.notes.append(
        f"Skipped the totals in line{'s' * (len(named) > 1)} {listing(named)}. "
        "--keep-totals takes them for records."
    )
    width = table.storage.width
    blocks = range(len(table.storage.starts) - 1)
    cells = (zip(*(table.storage.cells(b, n) for n in range(width)), strict=True) for b in blocks)
    table.storage = SpooledStorage.of(compress((r for b in cells for r in b), ~is_total), width)
    table.lines = table.lines[~is_total]


def _by_sums(table: Table, is_known: Array, ends_blank: list[bool]) -> Array:
    # A row's form has its lowest bit set for a label, and another for each unusual blank.
    numbers, forms, mark = [], np.zeros(len(table), int), table.decimal_mark or "."
    # In a wide table, the first columns have the labels, and the last row shows which are summed.
    chosen = {*range(len(ends_blank))[:5], *np.argsort(ends_blank, kind="stable")[:20].tolist()}
    for bit, column in enumerate((table.columns[n] for n in sorted(chosen)), 1):
        others = np.ones(len(table), bool)
        if np.isfinite(parse_numbers(column.sample(40), mark, None)).mean() > 0.5:
            numbers.append(np.concatenate([parse_numbers(c, mark, None) for c in column.chunks()]))
            others = ~np.isfinite(numbers[-1])
        forms[others] |= np.concatenate([*map(_are_labels, column.chunks())])[others]
        blanks = np.fromiter(map(is_blank, compress(column, others)), int)
        forms[others] |= (blanks << bit) * (blanks.sum() < len(table) / 2)
    if not numbers:
        return is_known
    values = np.column_stack(numbers)
    values[is_known[:, None] | ~np.isfinite(values)] = np.nan
    found = _below_their_terms(values, forms)
    return found if found.any() else _below_their_terms(values[::-1], forms[::-1])[::-1]


def _below_their_terms(values: Array, forms: Array) -> Array:
    """The rows that sum the records since an earlier total, or since the top."""
    terms, steps = np.nan_to_num(values), np.array([_step(column) for column in values.T])
    sums = np.cumsum(terms, axis=0) - terms
    # No total is further from its sum than this, which spares nearly all rows a closer look.
    reach = np.where(terms == 0, -1, np.abs(terms) / _ROUNDING)
    is_labelled = forms & 1 > 0
    label = np.maximum.accumulate(np.arange(len(values)) * is_labelled)  # the latest, if any
    may_be_first = is_labelled | np.roll(is_labelled, 1)
    for before in (0, (sums + terms)[label] * is_labelled[label, None]):
        may_be_first |= (np.abs(sums - before - terms) <= reach).any(axis=1)
    is_total, skipped = np.zeros(len(values), bool), np.zeros(len(steps))
    has_total = False
    seen: set[int] = set()  # the forms of the totals so far
    starts = [(0, skipped)]  # each stretch's first row, and the records' sums up to it
    for row, form in enumerate(forms.tolist()):
        follows_total = starts[-1][0] == row
        if not (has_total or may_be_first[row]) or (seen and not (form or follows_total)):
            continue
        # A total of totals reaches back further than the last stretch.
        for start, earlier in [starts[0], *starts[-50 if follows_total else -1 :]]:
            is_near = np.abs(sums[row] - skipped - earlier - terms[row]) <= reach[row]
            if (form & 1 or is_near.any()) and not is_total[start:row].all():
                stretch, is_last = terms[start:row][~is_total[start:row]], row + 1 == len(values)
                odds = _odds(values[row], stretch, steps, form, form in seen, is_last)
                is_total[row] |= odds >= _NEEDED_ODDS
        if is_total[row]:
            skipped, has_total = skipped + terms[row], True
            seen |= {form} - {0}
        if is_total[row] or form & 1:
            starts.append((row + 1, sums[row] + terms[row] - skipped))
    return is_total


def _odds(
    row: Array, terms: Array, steps: Array, form: int, is_like_totals: bool, is_last: bool
) -> float:
    """How unlikely it is that a record equals these terms' sums by chance."""
    counts, is_labelled = np.count_nonzero(terms, axis=0), bool(form & 1)
    # Terms that were rounded for display no longer add up exactly.
    slack = np.sqrt(counts) * steps * (((steps < 1) & (bool(form) | (counts > 5))) | is_labelled)
    slack = np.minimum(slack, np.abs(row) / _ROUNDING)
    is_sum = np.abs(terms.sum(axis=0) - row) <= slack + 1e-9 * np.abs(row)
    is_mean = np.abs(terms.mean(axis=0) - row) <= np.minimum(steps, np.abs(row) / 100)
    # A running sum of gains and losses stays small, and meets some record sooner or later.
    is_large = np.abs(row) >= np.abs(terms).max(axis=0)
    tells = is_sum & (bool(form) | is_large)
    least = 1 if is_labelled or is_like_totals else 2 if form else 3
    tells = (tells | (is_mean & is_labelled)) & (counts >= least) & (row != 0)
    misfits = np.count_nonzero(~(is_sum | is_mean | np.isnan(row)))
    if not tells.any() or (misfits > tells.sum() and not is_labelled):
        return 0.0
    rarity = np.where(
        is_large | is_labelled, counts - 1, 1 if is_last or is_like_totals else len(terms) ** -2
    )
    odds = np.maximum(2, np.abs(row) / (steps + 2 * slack) * rarity)[tells].prod()
    prior = _LABEL_ODDS**is_labelled * _BLANK_ODDS ** ((form > 1) + is_like_totals)
    return float(prior * odds / _MISFIT_ODDS**misfits)


def _step(values: Array) -> float:
    """What the values are multiples of: 0.01 for prices, 100 for round sums."""
    units = np.round(values[np.abs(values) < 1e12] * 1e6).astype(np.int64)
    return max(int(np.gcd.reduce(units)), 1) / 1e6


def _are_labels(cells: Cells) -> Array:
    texts = [*map(str.casefold, map(str, cells))]
    found, joined = np.zeros(len(texts), bool), " ".join(texts)
    for stem in filter(joined.__contains__, _STEMS):
        for row in compress(range(len(texts)), map(str.__contains__, texts, repeat(stem))):
            found[row] = _is_label(cells[row])
    return found


def _is_label(cell: object) -> bool:
    return isinstance(cell, str) and len(cell) < 50 and bool(TOTAL_LABEL.fullmatch(cell))
