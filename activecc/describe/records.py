"""Records as their owner knows them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice

from activecc._text import printable, shorten
from activecc.describe.excerpts import Run, boilerplate, excerpt, runs_in
from activecc.describe.sample import Trait
from activecc.features.dataset import Dataset
from activecc.io.tables import Column, cell_text

_MOST_FIELDS = 500
_DIGEST_FIELDS = 8
_DIGEST_LENGTH = 160
_LONGEST_LIST = 30
_FIELDS_BEFORE_TEXT = 2
_SAMPLED_ROWS = 200
_NEARLY_ALL = 0.95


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
        self.digest = lru_cache(20_000)(self.example)
        self._runs = lru_cache(100)(self._runs_of)

    def name(self, row: int) -> str:
        """The row's id, else its number in the person's file, else its position."""
        dataset = self._dataset
        if dataset.ids is None and dataset.source.path is not None:
            return f"row {dataset.table.row_number(row)}"
        return printable(dataset.row_name(row))

    def cells(self, row: int) -> list[tuple[str, str]]:
        columns = fields_for(self._dataset, row)
        return [(printable(column.name), shown(column, row)) for column in columns]

    def example(self, row: int, traits: Sequence[Trait] = (), rivals: Iterable[int] = ()) -> str:
        """A record in one line: its texts, or else some values with their columns' names.

        What shows its group's `traits` comes first. Wording that it shares with most records, or
        with one of the `rivals`, is left out.
        """
        if self._dataset.source.images:
            return ""
        named = (self._dataset.table.get(trait.column) for trait in traits if trait.column)
        telling = [column for column in named if column]
        if self._texts:
            shared = self._boilerplate.union(*map(self._runs, rivals))
            words = [trait.text for trait in traits if not trait.column]
            leading = telling[:_FIELDS_BEFORE_TEXT] if traits and traits[0].column else []
            parts = [*_values(leading, row), excerpt(self._text(row), shared, words)]
        else:
            parts = _values([*dict.fromkeys([*telling, *self._varied])][:_DIGEST_FIELDS], row)
        return printable(shorten(" · ".join(filter(None, parts)), _DIGEST_LENGTH))

    def _text(self, row: int) -> str:
        return " · ".join(filter(None, (shown(column, row) for column in self._texts)))

    def _runs_of(self, row: int) -> list[Run]:
        return runs_in(self._text(row))

    @cached_property
    def _texts(self) -> list[Column]:
        return [c for c in self.fields if self._dataset.kind(c) == "text"][:_DIGEST_FIELDS]

    @cached_property
    def _boilerplate(self) -> set[Run]:
        rows = zip(*(column.sample(_SAMPLED_ROWS) for column in self._texts), strict=True)
        return boilerplate(" · ".join(filter(None, map(cell_text, cells))) for cells in rows)

    @cached_property
    def _varied(self) -> list[Column]:
        """The first columns in which the records differ."""
        return list(islice(filter(_varies, self.fields), _DIGEST_FIELDS)) or self.fields


def _values(columns: list[Column], row: int) -> list[str]:
    return [f"{column.name}: {text}" for column in columns if (text := shown(column, row))]


def _varies(column: Column) -> bool:
    counts = Counter(map(cell_text, column.sample(_SAMPLED_ROWS)))
    return max(counts.values()) <= _NEARLY_ALL * counts.total()
