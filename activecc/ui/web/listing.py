"""A page of rows: those of a group, of a search, of a selection, or of a proposed split."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field

from activecc._arrays import Array
from activecc._text import printable
from activecc.describe.records import shown
from activecc.ui.controller import cards
from activecc.ui.controller.annotator import AnnotatorController

_PAGE_ROWS = 50
_MOST_COLUMNS = 12
_MOST_CHARACTERS = 400


class Listing(BaseModel):
    """Each condition narrows the rows down. With `split`, to those that would leave `cluster`."""

    cluster: int | None = None
    split: bool = False
    text: Annotated[str, Field(max_length=1000)] = ""
    rows: list[int] | None = None
    order: Literal["typical", "doubtful"] = "typical"
    page: Annotated[int, Field(ge=0)] = 0


def search(controller: AnnotatorController, listing: Listing) -> Array | None:
    """The rows that hold the text, if there is one. It may be slow, but needs no session."""
    return controller.views.records.search(listing.text) if listing.text.strip() else None


def find(controller: AnnotatorController, listing: Listing, hits: Array | None) -> Array:
    """All the rows, in no order. `hits` come from `search`."""
    rows = np.arange(len(controller.dataset))
    if listing.cluster is not None and listing.split:
        rows = controller.session.propose_split(listing.cluster)
    elif listing.cluster is not None:
        rows = rows[controller.session.labels() == listing.cluster]
    for some in (hits, listing.rows):
        rows = rows if some is None else rows[np.isin(rows, some)]
    return rows


def page_of(controller: AnnotatorController, listing: Listing, rows: Array) -> cards.Json:
    """A page past the end gives the last one, since a move may have emptied it."""
    pages = max(1, math.ceil(len(rows) / _PAGE_ROWS))
    page = min(listing.page, pages - 1)
    ordered = controller.views.ordered(rows, listing.order == "doubtful")
    listed = ordered[page * _PAGE_ROWS :][:_PAGE_ROWS].tolist()
    labels, confidence = controller.session.labels(), controller.session.confidence()
    columns = controller.views.records.fields[:_MOST_COLUMNS]
    lines = [
        cards.record(controller, row)
        | {"cells": [_start(shown(column, row)) for column in columns]}
        | {"group": cards.group(controller, int(labels[row]))}
        | {"confidence": round(float(confidence[row]), 3)}
        for row in listed
    ]
    return {
        "total": len(rows),
        "page": page,
        "pages": pages,
        "columns": [printable(column.name) for column in columns],
        "rows": lines,
    }


def _start(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "…"
