"""The clusters as things, each of which has one row or more."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc._text import count
from activecc.describe.report.trust import DOUBTFUL
from activecc.features.dataset import Dataset, Source

_LISTED_LISTS = 8


@dataclass(frozen=True)
class ListCount:
    """Of a list's `rows`, so many are `matched` with a row of another list."""

    name: str
    rows: int
    matched: int


class Things:
    """A value for each thing, in the order of their first rows.

    Attributes
    ----------
    ids, sizes, firsts : its cluster id, its number of rows, and the first of them
    confidence : that of its least sure row
    thing_of : for each row, its thing's place in this order
    """

    def __init__(
        self, dataset: Dataset, labels: Array, confidence: Array, names: Mapping[int, str]
    ) -> None:
        self.dataset, self.names, self.row_confidence = dataset, names, confidence
        self.thing_of, self.ids = pd.factorize(labels)
        self.sizes = np.bincount(self.thing_of)
        self.order = np.argsort(self.thing_of, kind="stable")
        self._bounds = np.r_[0, self.sizes.cumsum()]
        self.firsts = self.order[self._bounds[:-1]]
        self.confidence = np.minimum.reduceat(confidence[self.order], self._bounds[:-1])

    def __len__(self) -> int:
        return len(self.ids)

    def members(self, thing: int) -> list[int]:
        return self.order[self._bounds[thing] : self._bounds[thing + 1]].tolist()

    def gathered(self, values: Array) -> list[list[Any]]:
        """From a value for each row, a list of them for each thing."""
        ordered = values[self.order].tolist()
        return [ordered[start:end] for start, end in pairwise(self._bounds.tolist())]

    @cached_property
    def groups(self) -> Array:
        """The things that have several rows, the doubtful first."""
        several = np.flatnonzero(self.sizes > 1)
        return several[np.argsort(self.confidence[several], kind="stable")]

    @cached_property
    def lists(self) -> list[ListCount]:
        """Empty unless the rows come from lists that each hold a thing once."""
        column, table = self.dataset.source_column, self.dataset.field_table
        if column is None or table is None or table.sources is None:
            return []
        sources = table.sources
        is_mixed = np.bincount(self.thing_of, sources != sources[self.firsts][self.thing_of]) > 0
        numbers, firsts, sizes = np.unique(sources, return_index=True, return_counts=True)
        matched = np.bincount(sources, is_mixed[self.thing_of])[numbers].astype(int)
        names = (column.shown(row).strip() or "(no list)" for row in firsts.tolist())
        return list(map(ListCount, names, sizes.tolist(), matched.tolist()))

    @cached_property
    def row_names(self) -> Array:
        """Each row's id, or its number in its file: after the file's name, if there are two."""
        dataset, source = self.dataset, self.dataset.source
        if dataset.ids is not None:
            return np.array(dataset.ids, object)
        names = np.array(list(map(str, row_numbers(source))), object)
        if source.parts and dataset.source_column:
            return np.fromiter(dataset.source_column, object) + ":" + names
        return names

    @property
    def n_duplicates(self) -> int:
        """The rows that would go if each thing kept one."""
        return len(self.thing_of) - len(self)

    @property
    def headline(self) -> str:
        return (
            f"{count(len(self.thing_of), 'row')} are {count(len(self), 'thing')}, "
            f"with {count(self.n_duplicates, 'duplicate')}"
        )

    def sentences(self) -> Iterator[str]:
        """What follows the `headline`."""
        for one in self.lists[:_LISTED_LISTS]:
            yield f"{one.name}: {one.matched:,} of {count(one.rows, 'row')} found a partner."
        if rest := len(self.lists[_LISTED_LISTS:]):
            yield f"And {count(rest, 'more list')}."
        is_single, is_doubtful = self.sizes == 1, self.confidence < DOUBTFUL
        if len(self.groups):
            yield (
                f"Groups of several rows: {len(self.groups):,}, of which "
                f"{(is_doubtful & ~is_single).sum():,} in doubt. "
                f"The largest has {self.sizes.max():,} rows."
            )
        if is_single.any():
            yield (
                f"Rows on their own: {is_single.sum():,}, of which "
                f"{(is_doubtful & is_single).sum():,} in doubt."
            )

    def description(self, things: Array) -> list[str]:
        """Of each one's first row, the first cell that is filled in, with texts before others."""
        rows, found = self.firsts[things], np.full(len(things), "", object)
        for column in self.dataset.fields:
            # A table is read much faster in the order of its rows.
            left = np.flatnonzero(found == "")
            left = left[np.argsort(rows[left])]
            found[left] = [column.shown(row).strip() for row in rows[left].tolist()]
        return found.tolist()

    def summary(self) -> pd.DataFrame:
        """A line for each of the `groups`, and then for each single row that has a name."""
        is_named = np.isin(self.ids, list(self.names))
        things = np.r_[self.groups, np.flatnonzero(is_named & (self.sizes == 1))]
        ids = self.ids[things].tolist()
        columns = {
            "name": [self.names.get(cluster, "") for cluster in ids],
            "rows": self.sizes[things],
            "duplicates": self.sizes[things] - 1,
            "confidence": self.confidence[things].astype(float),
            "description": self.description(things),
            "examples": list(map(self.members, things.tolist())),
        }
        return pd.DataFrame(columns, pd.Index(ids, int, name="cluster"))


def row_numbers(source: Source) -> list[int]:
    """What a spreadsheet shows beside each row in its own file. Without a file, its position."""
    return [
        part.table.row_number(row) if part.path else row
        for part in source.parts or [source]
        for row in range(len(part.table))
    ]


def origins(source: Source) -> dict[str, Any]:
    """The column that a result of two linked files needs beside the one that names the file."""
    return {"source_row": row_numbers(source)} if source.parts else {}
