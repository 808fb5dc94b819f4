"""Records as their owner knows them, and the search through them."""

from __future__ import annotations

from functools import cached_property, lru_cache

import numpy as np

from activecc._arrays import Array
from activecc._text import printable, shorten
from activecc.features.dataset import Dataset
from activecc.io.tables import Column, fold

_MOST_FIELDS = 500
_DIGEST_FIELDS = 8
_DIGEST_LENGTH = 160
_LONGEST_LIST = 30
_MOST_SEARCHED_CELLS = 2_000_000


def shown(column: Column, row: int) -> str:
    """A cell's whole text, but only the start of a long list of numbers."""
    text = column.shown(row).strip()
    if text.startswith("[") and isinstance(cell := column[row], list) and len(cell) > _LONGEST_LIST:
        text = shorten(text, 60)
    return printable(text)


def fields_for(dataset: Dataset, *rows: int) -> list[Column]:
    """All but those that are no features and blank in these rows, as known labels mostly are."""
    fields = dataset.fields[:_MOST_FIELDS]
    return [c for c in fields if dataset.kind(c) or any(shown(c, row) for row in rows)] or fields


class Records:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.fields = dataset.fields[:_MOST_FIELDS]
        self.digest = lru_cache(20_000)(self._digest)

    def name(self, row: int) -> str:
        """The row's id, else its number in the person's file, else its position."""
        dataset = self._dataset
        if dataset.ids is None and dataset.source.path is not None:
            return f"row {dataset.table.row_number(row)}"
        return printable(dataset.row_name(row))

    def cells(self, row: int) -> list[tuple[str, str]]:
        columns = fields_for(self._dataset, row)
        return [(printable(column.name), shown(column, row)) for column in columns]

    def _digest(self, row: int) -> str:
        """A record in one line: its texts, or else its first values with their columns' names."""
        if self._dataset.source.images:
            return ""
        texts = [column for column in self.fields if self._dataset.kind(column) == "text"]
        cells = ((column, shown(column, row)) for column in (texts or self.fields)[:_DIGEST_FIELDS])
        parts = (text if texts else f"{column.name}: {text}" for column, text in cells if text)
        return printable(shorten(" · ".join(parts), _DIGEST_LENGTH))

    def search(self, text: str) -> Array:
        """The rows that hold every word of `text`, in any letter case."""
        lines = self._lines
        found = list(range(len(lines)))
        for word in fold(text).split():
            found = [row for row in found if word in lines[row]]
        return np.array(found, np.intp)

    @cached_property
    def _lines(self) -> list[str]:
        dataset, columns = self._dataset, self._dataset.shown
        if len(dataset) * len(columns) > _MOST_SEARCHED_CELLS:
            columns = [column for column in columns if dataset.kind(column) != "number"]
        if not columns:
            return [""] * len(dataset)
        texts = zip(*(column.all_shown() for column in columns), strict=True)
        return [fold(" ".join(cells)) for cells in texts]
