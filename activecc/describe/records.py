"""Records as their owner knows them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice

from activecc._text import printable, shorten
from activecc.describe.excerpts import Run, boilerplate, excerpt, runs_in
from activecc.describe.sample import Trait
from activecc.describe.weighting import UNWEIGHTED, Weighting
from activecc.features.dataset import Dataset, Source
from activecc.io.tables import Column, cell_text

_MOST_FIELDS = 500
_DIGEST_FIELDS = 8
_DIGEST_LENGTH = 160
_LIST_NAME_LENGTH = 60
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


def row_number(source: Source, row: int) -> int:
    """What a spreadsheet shows beside a row, in the file that it came from."""
    for part in source.parts[:-1]:
        if row < len(part.table):
            return part.table.row_number(row)
        row -= len(part.table)
    return (source.parts or [source])[-1].table.row_number(row)


class Records:
    """`fields` are the columns in the order in which they are shown."""

    def __init__(self, dataset: Dataset, weighting: Weighting = UNWEIGHTED) -> None:
        self._dataset = dataset
        self.fields = self._own_fields = dataset.fields[:_MOST_FIELDS]
        self._leading: tuple[Column, ...] = ()
        self._digest = lru_cache(20_000)(self._line)
        self._runs = lru_cache(100)(self._runs_of)
        self.follow(weighting)

    def follow(self, weighting: Weighting) -> None:
        """Put the columns that count first, where there are too many to see at a glance."""
        own = self._own_fields
        chosen = set(weighting.chosen) if len(own) > _DIGEST_FIELDS else set()
        self._leading = tuple(column for column in own if column.name in chosen)
        self.fields = list(dict.fromkeys([*self._leading, *own]))

    def fields_for(self, *rows: int) -> list[Column]:
        """All but those that are no features and blank in these rows, as known labels often are."""
        fields, kind = self.fields, self._dataset.kind
        return [c for c in fields if kind(c) or any(shown(c, row) for row in rows)] or fields

    def name(self, row: int) -> str:
        """A row's number is followed by its file's name, if there are two files."""
        source = self._dataset.source
        if self._dataset.ids is not None:
            return printable(self._dataset.row_name(row))
        is_ambiguous = source.parts and source.path
        return self.name_in_list(row) + (f" of {self.list_of(row)}" if is_ambiguous else "")

    def name_in_list(self, row: int) -> str:
        """The row's id, else its number in the person's file, else its position."""
        dataset = self._dataset
        if dataset.ids is None and dataset.source.path is not None:
            return f"row {row_number(dataset.source, row)}"
        name, own = printable(dataset.row_name(row)), self.list_of(row)
        return name.removeprefix(f"{own}:") if own else name

    def list_of(self, row: int) -> str:
        """The name of the row's list, if there are several."""
        column = self._dataset.source_column
        return "" if column is None else shorten(shown(column, row), _LIST_NAME_LENGTH)

    def cells(self, row: int) -> list[tuple[str, str]]:
        return [(printable(column.name), shown(column, row)) for column in self.fields_for(row)]

    def digest(self, row: int) -> str:
        return self._digest(row, self._leading)

    def example(self, row: int, traits: Sequence[Trait] = (), rivals: Iterable[int] = ()) -> str:
        """A record in one line: its texts, or else some values with their columns' names.

        What shows its group's `traits` comes first. Wording that it shares with most records, or
        with one of the `rivals`, is left out.
        """
        return self._line(row, self._leading, traits, rivals)

    def _line(
        self,
        row: int,
        counted: Sequence[Column],
        traits: Sequence[Trait] = (),
        rivals: Iterable[int] = (),
    ) -> str:
        if self._dataset.source.images:
            return ""
        named = (self._dataset.table.get(trait.column) for trait in traits if trait.column)
        telling = [column for column in named if column]
        if self._texts:
            shared = self._boilerplate.union(*map(self._runs, rivals))
            words = [trait.text for trait in traits if not trait.column]
            leading = telling if traits and traits[0].column else []
            if not set(counted) & set(self._texts):
                leading = list(dict.fromkeys([*leading, *counted]))
            parts = _values(leading[:_FIELDS_BEFORE_TEXT], row, leading)
            parts.append(excerpt(self._text(row), shared, words))
        else:
            leading = [*telling, *counted]
            columns = list(dict.fromkeys([*leading, *self._varied]))
            parts = _values(columns[:_DIGEST_FIELDS], row, leading)
        return printable(shorten(" · ".join(filter(None, parts)), _DIGEST_LENGTH))

    def _text(self, row: int) -> str:
        return " · ".join(filter(None, (shown(column, row) for column in self._texts)))

    def _runs_of(self, row: int) -> list[Run]:
        return runs_in(self._text(row))

    @cached_property
    def _texts(self) -> list[Column]:
        return [c for c in self._own_fields if self._dataset.kind(c) == "text"][:_DIGEST_FIELDS]

    @cached_property
    def _boilerplate(self) -> set[Run]:
        rows = zip(*(column.sample(_SAMPLED_ROWS) for column in self._texts), strict=True)
        return boilerplate(" · ".join(filter(None, map(cell_text, cells))) for cells in rows)

    @cached_property
    def _varied(self) -> list[Column]:
        """The first columns in which the records differ."""
        return list(islice(filter(_varies, self._own_fields), _DIGEST_FIELDS)) or self._own_fields


def _values(columns: list[Column], row: int, telling: list[Column]) -> list[str]:
    """A blank is mentioned only in a `telling` column."""
    texts = ((c, shown(c, row) or "(empty)" * (c in telling)) for c in columns)
    return [f"{column.name}: {text}" for column, text in texts if text]


def _varies(column: Column) -> bool:
    counts = Counter(map(cell_text, column.sample(_SAMPLED_ROWS)))
    return max(counts.values()) <= _NEARLY_ALL * counts.total()
