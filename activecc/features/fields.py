"""A table as the model of duplicates sees it: each column's kind, and its cells' normal forms."""

from __future__ import annotations

import re
import unicodedata

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc.errors import InputError
from activecc.features.dates import DateNotation
from activecc.features.features import told_kinds
from activecc.features.kinds import guess_kind
from activecc.features.options import DataOptions
from activecc.features.quantities import NumberNotation
from activecc.io.tables import Column
from activecc.io.tables.cells import id_text, is_gap
from activecc.models.fields import Field, FieldTable

_UNUSED = {"identifier": "left out: an identifier", "empty": "left out: it is empty"}


class Fields:
    """Some columns of a table, and the column that names each row's list, if there is one.

    Attributes
    ----------
    table : what the model compares
    X : rows by fields, each cell's place among its field's values. It is no geometry
    kinds, summaries : by column name, what it holds and how it is compared
    """

    def __init__(self, columns: list[Column], lists: Column | None, options: DataOptions) -> None:
        told = told_kinds(columns, options)
        self.kinds = {c.name: told.get(c.name) or _kind(c) for c in columns}
        self.kinds = {name: "code" if k == "category" else k for name, k in self.kinds.items()}
        self.summaries = {
            name: _UNUSED.get(k, f"compared as {k}") for name, k in self.kinds.items()
        }
        used = [column for column in columns if self.kinds[column.name] not in _UNUSED]
        if not used:
            raise InputError(f"{columns[0].table.origin} has no column to compare its rows by.")
        fields = tuple(_field(column, self.kinds[column.name], options) for column in used)
        sources = None if lists is None else _distinct(lists)[0]
        self.table = FieldTable(fields, sources)
        self.X = np.column_stack([field.codes for field in fields])


def _distinct(column: Column) -> tuple[Array, Array]:
    return pd.factorize(np.array([id_text(cell) for cell in column], object))


def _kind(column: Column) -> str:
    kind = guess_kind(column, column.index == 0)
    texts = [id_text(cell) for cell in column.sample() if not is_gap(cell)]
    if kind == "number":
        return "code" if np.mean([text.isdigit() for text in texts]) > 0.95 else "number"
    if kind == "identifier" and len(set(texts)) == len(texts):
        return kind
    if kind in ("identifier", "category", "vector"):
        return "code" if np.mean([bool(re.search(r"\d", t)) for t in texts]) > 0.8 else "text"
    return kind


def _field(column: Column, kind: str, options: DataOptions) -> Field:
    codes, texts = _distinct(column)
    if kind == "number":
        numbers = NumberNotation.of(column, options).parse(texts).tolist()
        forms = [repr(number) if np.isfinite(number) else "" for number in numbers]
    elif kind == "date":
        days = pd.to_datetime(DateNotation.of(column, options).parse(texts), unit="D")
        forms = days.strftime("%Y%m%d").fillna("").tolist()
    else:
        forms = [("" if kind == "code" else " ").join(_words(text)) for text in texts]
    places, values = pd.factorize(np.array(["", *forms], object))
    return Field(column.name, kind, values, places[1:][codes])  # type: ignore[arg-type]


def _words(text: str) -> list[str]:
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return [] if is_gap(text) else re.findall(r"[^\W_]+", re.sub(r"[-./'’]", "", text))
