"""A table that is a matrix of distances between its own rows."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from activecc._arrays import Array
from activecc._text import count, shorten
from activecc.errors import ActiveCCWarning, InputError
from activecc.io.tables import Column, Table, cell_text
from activecc.io.tables.cells import id_text, is_gap
from activecc.io.tables.numbers import decimal_evidence, parse_numbers, plain_numbers

# Differences below this share of the largest distance are rounding.
_ROUNDING = 1e-4


def has_numbers_as_header(table: Table) -> bool:
    """Whether a first line such as pandas' `,0,1,2` was taken for distances."""
    if table.has_header or table.lines is None:
        return False
    first = [column[0] for column in table.columns]
    if is_gap(first[0]) and not any(map(is_gap, first[1:])):
        return not is_gap(table.columns[-1][len(table) - 1])  # or else the diagonal is empty
    return len(table) == len(first) + 1 and len(set(first)) == len(first)


class Distances:
    """The square matrix among some columns. Columns of words, such as the rows' names, stay out.

    Attributes
    ----------
    X : the matrix, with its columns in the order of its rows
    columns : those that it was read from, in that order
    """

    def __init__(self, columns: list[Column], decimal: str | None) -> None:
        table = columns[0].table
        self.columns = _numeric(columns, len(table))
        if len(self.columns) != len(table):
            raise InputError(
                f"{table.origin} has {count(len(table), 'row')} and "
                f"{count(len(self.columns), 'column')} of numbers, but a matrix of distances is "
                "square. Leave other columns out with --ignore; see also --header and --no-header."
            )
        taken = set(self.columns)
        by_name = {id_text(column.header): column for column in self.columns}
        for names in (column for column in table.columns if column not in taken):
            if by_name.keys() == set(map(id_text, names)):
                self.columns = [by_name[id_text(cell)] for cell in names]
                break
        self.X = _symmetric(_read(self.columns, decimal), self.columns)

    def transform(self, table: Table, decimal: str | None) -> Array:
        """Other records' distances to these rows."""
        named = [table.get(column.name) for column in self.columns if table.has_header]
        columns = [column for column in named if column]
        if len(columns) != len(self.columns):
            columns = _numeric(table.columns, len(self.columns))
        if len(columns) != len(self.columns):
            raise InputError(
                f"{table.origin} must have a column of distances for each of the "
                f"{len(self.columns):,} labelled rows, but it has {len(columns):,}."
            )
        X = _read(columns, decimal)
        _refuse(np.isnan(X), columns, "is not a distance. Fill it in.")
        return X


def _numeric(columns: list[Column], wanted: int) -> list[Column]:
    def holds_numbers(cells: list[Any]) -> bool:
        if plain_numbers(cells) is not None:
            return True
        return np.isfinite(parse_numbers(cells, decimal_evidence(cells) or ".")).mean() > 0.5

    filled = {
        column: [cell for cell in column.sample(20) if not is_gap(cell)] for column in columns
    }
    found = [column for column in columns if holds_numbers(filled[column])]
    # A triangle has an empty column too, so only those that are too many go.
    while len(found) > wanted and (empty := [c for c in found if all(map(is_gap, c))]):
        found.remove(empty[-1])
    if len(found) == wanted + 1 and found[0].index == 0:
        values = plain_numbers(list(found[0]))
        if values is not None and not (values % 1).any() and len(set(values)) == len(values):
            return found[1:]  # the rows are numbered
    return found


def _read(columns: list[Column], decimal: str | None) -> Array:
    table = columns[0].table
    mark = decimal or decimal_evidence([cell for c in columns[:20] for cell in c.sample(20)])
    mark = mark or (
        "," if table.delimiter == ";" and "," in str(columns[0].sample(20)[-1]) else "."
    )
    X = np.empty((len(table), len(columns)))
    for place, column in enumerate(columns):
        X[:, place] = np.concatenate([parse_numbers(cells, mark) for cells in column.chunks()])
    least = -_ROUNDING * X.max(initial=0, where=np.isfinite(X))
    _refuse(np.isinf(X) | (least > X), columns, "is not a distance, which is finite and from 0.")
    return np.maximum(X, 0, out=X)


def _symmetric(X: Array, columns: list[Column]) -> Array:
    """One triangle is enough, and the diagonal may be empty."""
    is_missing = np.isnan(X)
    for place in np.flatnonzero(is_missing.any(axis=0)).tolist():
        cells = list(columns[place])
        for row in np.flatnonzero(is_missing[:, place]).tolist():
            if not is_gap(cells[row]):
                raise _fault(columns[place], row, "is not a number. Correct it.")
    np.fill_diagonal(X, np.nan_to_num(X.diagonal()))
    if not (np.triu(X, 1).any() and np.tril(X, -1).any()):
        X = np.maximum(X, X.T)  # numpy.triu leaves zeros
    X = np.where(np.isnan(X), X.T, X)
    _refuse(np.isnan(X), columns, "is missing. Every pair of rows needs a distance.")
    slack = _ROUNDING * X.max()
    _refuse(
        np.diag(X.diagonal() > slack),
        columns,
        "is a row's distance to itself, which must be 0. If these are similarities, "
        "turn them into distances; if the columns are in another order than the rows, sort them.",
    )
    if (uneven := int((np.abs(X - X.T) > slack).sum()) // 2) > 0:
        message = (
            f"{columns[0].table.origin} is not symmetric in {count(uneven, 'pair')} of rows. "
            "The mean of both directions is used."
        )
        warnings.warn(message, ActiveCCWarning, stacklevel=2)
    np.fill_diagonal(X, 0)
    return (X + X.T) / 2


def _refuse(is_faulty: Array, columns: list[Column], fault: str) -> None:
    if is_faulty.any():
        row, place = divmod(int(is_faulty.argmax()), len(columns))
        raise _fault(columns[place], row, fault)


def _fault(column: Column, row: int, fault: str) -> InputError:
    typed = shorten(cell_text(column[row]), 40)
    cell = repr(typed) if typed else "the value"
    return InputError(f"{column.table.place(row)}: {cell} in {column.name!r} {fault}")
