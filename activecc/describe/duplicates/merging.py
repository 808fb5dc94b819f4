"""One row for each thing. docs/duplicates.md states the rule for users."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import compress

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc.describe.duplicates.things import Things
from activecc.io.tables import Column, cell_text, fold
from activecc.io.tables.cells import is_gap

_WORDINGS = ("text", "code")  # a longer number, date or id is no fuller


def best_rows(things: Things) -> Iterator[Array]:
    """For each of the table's columns, the row whose cell each thing gets."""
    has_several = things.sizes > 1
    is_voting = has_several[things.thing_of]
    for column in things.dataset.table.columns:
        best = things.firsts.copy()
        if has_several.any():
            best[has_several] = _elected(things, column, is_voting)
        yield best


def _elected(things: Things, column: Column, is_voting: Array) -> Array:
    """For each thing of several rows, the one that is left when each criterion has had its turn."""
    rows = things.order[is_voting[things.order]]
    typed = np.array(list(map(cell_text, compress(column, is_voting.tolist()))), object)
    spelling, spellings = pd.factorize(typed[is_voting.cumsum()[rows] - 1])
    value, values = _normal_forms(things, column, rows, spelling, spellings)
    thing = pd.factorize(things.thing_of[rows])[0]
    starts = np.flatnonzero(np.diff(thing, prepend=-1))
    typed_length = np.array([len(text.strip()) for text in spellings])[spelling]
    length = np.fromiter(map(len, values), int, len(values))[value]
    is_wording = things.dataset.kind(column) in _WORDINGS
    of_value, of_spelling = (pd.factorize(thing << 32 | codes)[0] for codes in (value, spelling))
    criteria = (
        length > 0,
        typed_length > 0,  # what cannot be read as a number is still better than nothing
        np.bincount(of_value)[of_value],
        length * is_wording,
        -of_value,
        np.bincount(of_spelling)[of_spelling],
        typed_length * is_wording,
        -rows,
    )
    is_left = np.ones(len(rows), bool)
    for criterion in criteria:
        score = np.where(is_left, criterion, -np.inf)
        is_left &= score == np.maximum.reduceat(score, starts)[thing]
    return rows[is_left]


def _normal_forms(
    things: Things, column: Column, rows: Array, spelling: Array, spellings: Array
) -> tuple[Array, Array]:
    """Each row's place among some values, of which a gap is "". The model's, if it has them."""
    table = things.dataset.field_table
    for field in table.fields if table else ():
        if field.name == column.name:
            return field.codes[rows], field.values
    forms = np.array(["" if is_gap(text) else fold(text) for text in spellings], object)
    places, values = pd.factorize(forms)
    return places[spelling], values
