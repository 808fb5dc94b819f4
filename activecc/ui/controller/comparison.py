"""Two records side by side, with what differs between them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np

from activecc._text import printable
from activecc.describe.records import Records, shown
from activecc.describe.search import Marked
from activecc.features.dataset import Dataset
from activecc.io.tables import Column, fold
from activecc.io.tables.numbers import decimal_evidence, parse_numbers

# Numbers count as close within this share of their column's usual range.
_CLOSE = 0.1


@dataclass(frozen=True)
class Field:
    """One column of both records. `verdict` is "equal", "close" or "different".

    What the other record lacks is marked.
    """

    name: str
    a: Marked
    b: Marked
    verdict: str


class Comparer:
    def __init__(self, records: Records, dataset: Dataset) -> None:
        self._records, self._dataset = records, dataset
        self._scale_of = cache(_scale_of)

    def __call__(self, i: int, j: int) -> list[Field]:
        return [self._field(column, i, j) for column in self._records.fields_for(i, j)]

    def _field(self, column: Column, i: int, j: int) -> Field:
        a, b = (shown(column, row) for row in (i, j))
        name, kind = printable(column.name), self._dataset.kind(column)
        if fold(a) == fold(b):
            return Field(name, [(a, False)], [(b, False)], "equal")
        if kind == "text":
            return Field(name, _mark_words(a, b), _mark_words(b, a), "different")
        is_close = kind == "number" and self._is_close(column, i, j)
        verdict = "close" if is_close else "different"
        return Field(name, [(a, not is_close)], [(b, not is_close)], verdict)

    def _is_close(self, column: Column, i: int, j: int) -> bool:
        mark, spread = self._scale_of(column)
        one, other = parse_numbers([column[i], column[j]], mark, unit=None)
        return bool(abs(one - other) <= _CLOSE * spread)


def _scale_of(column: Column) -> tuple[str, float]:
    """A column's decimal mark, and the range of its numbers without the extremes."""
    cells = column.sample(300)
    mark = decimal_evidence(cells[:50]) or "."
    values = parse_numbers(cells, mark, unit=None)
    values = values[np.isfinite(values)]
    return mark, float(np.ptp(np.quantile(values, (0.05, 0.95)))) if len(values) else 0.0


def _mark_words(text: str, other: str) -> Marked:
    shared = set(re.findall(r"\w+", other.casefold()))
    pieces = re.split(r"(\w+)", text)  # the words are at the odd places
    marks = [n % 2 == 1 and piece.casefold() not in shared for n, piece in enumerate(pieces)]
    for between in range(2, len(pieces) - 1, 2):
        marks[between] = marks[between - 1] and marks[between + 1]
    runs = groupby(zip(pieces, marks, strict=True), key=lambda piece: piece[1])
    return [("".join(piece for piece, _ in run), differs) for differs, run in runs]
