"""The counts and the list of duplicates as JSON, for the page and the notebook's widget."""

from __future__ import annotations

from dataclasses import asdict

from activecc._arrays import Array
from activecc._text import count, printable
from activecc.describe.report.trust import DOUBTFUL
from activecc.describe.search import Hits, Query
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.cards import Json, record
from activecc.ui.controller.duplicates import listing
from activecc.ui.controller.duplicates.views import DuplicateViews, duplicate_views

_PAGE_THINGS, _LISTS = 20, 4
_FIRST_ROWS, _MOST_ROWS = 5, 1000


def counts(views: DuplicateViews) -> Json:
    things = views.things()
    return {
        "duplicates": things.n_duplicates,
        "things": len(things),
        "groups": len(things.groups),
        "doubtful": int((things.confidence[things.groups] < DOUBTFUL).sum()),
        "lists": [asdict(one) | {"name": printable(one.name)} for one in things.lists[:_LISTS]],
    }


def page_of(
    controller: AnnotatorController, wanted: listing.Wanted, found: Hits | Array | None
) -> Json:
    """`found` comes from `listing.search`."""
    views, query = duplicate_views(controller.views), Query(wanted.text)
    things = views.things()
    every = listing.listed(things, wanted, found)
    some, page, pages = listing.paged(every, wanted.page, _PAGE_THINGS)
    opened = {} if wanted.opened is None else {things.thing_of[wanted.opened]: wanted.opened_rows}
    lengths = {one: min(max(opened.get(one, 0), _FIRST_ROWS), _MOST_ROWS) for one in some}
    members = {one: listing.rows_of(things, one, found)[: lengths[one]] for one in some}
    columns = listing.columns_for(views, [row for own in members.values() for row in own], query)

    def line(row: int, own: list[int]) -> Json:
        other = own[0] if row != own[0] else own[:2][-1]
        return record(controller, row) | {
            "other": other,
            "doubtful": bool(own[2:] and things.row_confidence[row] < DOUBTFUL),
            "cells": [listing.cell(views, column, row, other, query) for column in columns],
        }

    def card(thing: int, own: list[int]) -> Json:
        size, sureness = int(things.sizes[thing]), float(things.confidence[thing])
        return {
            "row": own[0],
            "size": size,
            "sure": listing.how_sure(sureness),
            "doubtful": sureness < DOUBTFUL,
            "certain": sureness == 1,
            "unlisted": size - len(own),
            "rows": [line(row, own) for row in (views.in_order(own) if size == 2 else own)],
        }

    return {
        "total": count(len(every), "group" if found is None else "thing"),
        "page": page,
        "pages": pages,
        "columns": [printable(column.name) for column in columns],
        "things": [card(thing, own) for thing, own in members.items()],
    }
