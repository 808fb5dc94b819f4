"""What a column holds, judged from its name and a sample of its cells."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

import numpy as np

from activecc._text import UNSPACED
from activecc.features.dates import look_like_dates
from activecc.features.quantities import factor, usual_unit, warn_of_mixed_units
from activecc.io.tables import Column
from activecc.io.tables.cells import is_gap, tidy
from activecc.io.tables.numbers import WrittenNumber, plain_numbers, take_apart

_ID_NAME = re.compile(
    r"(?i:(.*[\s_.-])?(id|uuid|guid|key|isbn|sku)|id[\s_.-].*)|.*[a-z](Id|ID)",
)
_COUNTER_NAME = re.compile(r"(?i)(.*[\s_.-])?(no|nr|num|number|#|index|idx|row)\.?|unnamed: 0|")
_FEW_VALUES = 20
_MOSTLY = 0.8
_MOST_REASONS = 5
_WORD = re.compile(r"[^\W\d_](?:[^\d_@/.]|\.(?!\w\w))*")
_STEM_LETTERS = 4
# Below this many rows, all values may differ by chance.
_TELLING_ROWS = 10


def guess_kind(column: Column, is_first: bool) -> str:
    """One of number, category, date, text, vector, identifier and empty."""
    stated = column.table.kinds.get(column.index)
    if stated in ("category", "date", "empty"):
        return stated
    cells = column.sample()
    if {type(cell) for cell in cells} - {type(None)} in ({bool}, {np.bool_}):
        return "category"  # as the same column is in a CSV
    if (numbers := plain_numbers(cells)) is not None and not np.isnan(numbers).all():
        return "identifier" if _counts_rows(column, numbers, is_first) else "number"
    cells = [cell for cell in cells if not is_gap(cell)]
    cells = cells or [cell for cell in column if not is_gap(cell)][:4000]
    if not cells:
        return "empty"
    if all(map(_is_vector, cells)):
        return "vector"
    typed = Counter(map(tidy, cells))
    values = {text.casefold() for text in typed}
    is_varied = len(values) > 0.5 * len(cells)
    if _mostly(typed, look_like_dates(typed)):
        return "date"
    if _ID_NAME.fullmatch(column.name) and (is_varied or len(values) > _FEW_VALUES):
        return "identifier"
    written = [take_apart(text) for text in typed]
    if stated == "number" or _mostly(typed, _in_one_unit(written)):
        return "number"
    if len(values) > _FEW_VALUES:
        warn_of_mixed_units(column, written)
    words = np.mean([_count_words(text) for text in values])
    if words >= 5 or (words >= 3 and (is_varied or len(values) > 2 * _FEW_VALUES)):
        return "text"
    if len(cells) >= _TELLING_ROWS and len(values) > 0.9 * len(cells):
        is_row_name = _COUNTER_NAME.fullmatch(column.header.strip())
        return "text" if _are_names(values) and not is_row_name else "identifier"
    return "text" if words >= 1.5 and is_varied and len(values) > _FEW_VALUES else "category"


def _are_names(values: set[str]) -> bool:
    """Whether values that all differ are made of words that can be alike, unlike codes."""
    names = {tuple(filter(_WORD.fullmatch, value.split())) for value in values} - {()}
    if len(names) <= len(values) / 2:
        return False  # Customer 1, Customer 2…
    if np.mean([_count_words(" ".join(name)) for name in names]) >= 1.5:
        return True
    stems = Counter(name[0][:_STEM_LETTERS] for name in names)
    return sum(times for times in stems.values() if times > 1) > len(names) / 3


def _counts_rows(column: Column, numbers: Any, is_first: bool) -> bool:
    """Whether these numbers name rows and measure nothing."""
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers) or (numbers % 1).any():
        return False
    distinct = len(np.unique(numbers))
    if _ID_NAME.fullmatch(column.name):
        return distinct > min(_FEW_VALUES, len(numbers) / 2)
    if distinct < len(numbers):
        return False
    if _COUNTER_NAME.fullmatch(column.header.strip()):
        return True
    is_gapless = np.ptp(numbers) < len(column.table) and len(numbers) >= _TELLING_ROWS
    return bool(is_gapless and (is_first or numbers.min() <= 1))


def _is_vector(cell: Any) -> bool:
    return isinstance(cell, list) and len(cell) > 1 and type(cell[0]) in (int, float)


def _in_one_unit(written: list[WrittenNumber | None]) -> list[bool]:
    unit = usual_unit(Counter(filter(None, written)))
    return [number is not None and not np.isnan(factor(number, unit)) for number in written]


def _mostly(typed: Counter[str], fits: list[bool]) -> bool:
    """Whether the values that do not fit are slips or gaps, and not some of a few categories."""
    misfits = Counter({text: typed[text] for text, fit in zip(typed, fits, strict=True) if not fit})
    fitting, distinct = typed.total() - misfits.total(), sum(fits)
    if misfits.total() <= 1:
        return fitting > misfits.total()
    if len(typed) > _FEW_VALUES and fitting >= _MOSTLY * typed.total():
        return True
    # A few words, however often, among measurements say why there is none: missing, pending…
    reasons = {text.casefold() for text in misfits}
    is_measured = distinct > _FEW_VALUES or distinct > max(3, fitting / 2)
    is_measured |= sum(fit and "." in text for text, fit in zip(typed, fits, strict=True)) > 5
    return is_measured and len(reasons) <= min(_MOST_REASONS, distinct / 3)


def _count_words(text: str) -> float:
    return len(text.split()) + len(re.findall(f"[{UNSPACED}]", text)) / 2
