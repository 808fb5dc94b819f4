"""A page of things, each with its rows and what differs between them."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc.describe.duplicates.things import Things
from activecc.describe.search import Hits, Query
from activecc.errors import InputError
from activecc.io.tables import Column
from activecc.ui.controller.duplicates.differences import FOUND, SHARED, Graded, cut
from activecc.ui.controller.duplicates.views import DuplicateViews

_MOST_COLUMNS = 6
_CELL_LENGTH, _BEFORE_HIT = 110, 30
_SIMILAR_THINGS = 20


@dataclass(frozen=True)
class Wanted:
    """The groups, or else the things that hold a `text`, or else those `like` a row's.

    The thing of the row `like` is left out. That of the row `opened` shows more of its rows.
    """

    text: str = ""
    like: int | None = None
    largest_first: bool = False
    page: int = 0
    opened: int | None = None
    opened_rows: int = 0


def search(views: DuplicateViews, wanted: Wanted) -> Hits | Array | None:
    """The rows that are asked for, if not all. It may be slow, but needs no session."""
    for row in (wanted.like, wanted.opened):
        if row is not None and not 0 <= row < len(views.dataset):
            raise InputError(f"There is no row {row}.")
    if wanted.text.strip():
        return views.search(Query(wanted.text))
    return None if wanted.like is None else views.search.similar(wanted.like)


def listed(things: Things, wanted: Wanted, found: Hits | Array | None) -> Array:
    """All the things that are wanted, in order. `found` comes from `search`."""
    if found is None:
        groups = things.groups
        by_size = np.argsort(-things.sizes[groups], kind="stable")
        return groups[by_size] if wanted.largest_first else groups
    if isinstance(found, Hits):  # the best fits first, and among them the doubtful
        found = found.rows[np.lexsort((things.confidence[things.thing_of[found.rows]], found.fits))]
    some = pd.unique(things.thing_of[found])
    if wanted.like is None:
        return some
    return some[some != things.thing_of[wanted.like]][: None if wanted.text else _SIMILAR_THINGS]


def paged(things: Array, page: int, size: int) -> tuple[list[int], int, int]:
    """A page, its number and the number of pages. A join may have emptied the one asked for."""
    pages = max(1, math.ceil(len(things) / size))
    page = max(0, min(page, pages - 1))
    return things[page * size :][:size].tolist(), page, pages


def rows_of(things: Things, thing: int, found: Hits | Array | None = None) -> list[int]:
    """The surest, which stands for the thing, then any that were found, then the least sure."""
    rows = np.array(things.members(thing))
    others = np.delete(rows, first := things.row_confidence[rows].argmax())
    is_found = np.isin(others, found.rows if isinstance(found, Hits) else [])
    order = np.lexsort((things.row_confidence[others], ~is_found))
    return [int(rows[first]), *others[order].tolist()]


def how_sure(confidence: float) -> str:
    """Only what is certain is called so."""
    return "certain" if confidence == 1 else f"{min(confidence, 0.99):.0%} sure"


def columns_for(views: DuplicateViews, rows: list[int], query: Query) -> list[Column]:
    """The fullest of those that are compared, and any that shows why a row was found."""
    columns, comparer = views.comparer.columns, views.comparer
    filled = Counter(c for c in columns for row in rows if comparer.text(c, row))
    ranked = sorted(filled, key=lambda column: (not comparer.is_compared(column), -filled[column]))
    chosen = set(ranked[:_MOST_COLUMNS])
    for row in rows if query.terms else ():
        holding = [column for column in ranked if query.spans(comparer.text(column, row))]
        chosen.update(() if chosen.intersection(holding) else holding[:1])
    return [column for column in columns if column in chosen]


def cell(views: DuplicateViews, column: Column, row: int, other: int, query: Query) -> Graded:
    """Its start, with what `other` lacks marked. If it has what was searched for, that instead."""
    text = views.comparer.text(column, row)
    if not (spans := query.spans(text)):
        return cut(views.comparer.cell(column, row, other), _CELL_LENGTH)
    first, last = min(spans)
    pieces = [(piece, FOUND if is_hit else SHARED) for piece, is_hit in query.marked(text)]
    return cut(pieces, _CELL_LENGTH, 0 if last <= _CELL_LENGTH else max(0, first - _BEFORE_HIT))
