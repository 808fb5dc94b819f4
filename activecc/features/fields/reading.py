"""From a column, which may span two files that are written in different ways, to a field."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc.errors import InputError
from activecc.features.fields.days import ORDERS, best_orders, days, is_short
from activecc.features.fields.forms import Form
from activecc.features.fields.spelling import distinct_texts
from activecc.features.options import DataOptions
from activecc.features.quantities import NumberNotation
from activecc.io.tables import Column
from activecc.models.fields import Field

_SAMPLED = 1000


@dataclass(frozen=True)
class Piece:
    """A column's cells in one file, as each row's place among the `texts`."""

    column: Column
    codes: Array
    texts: list[str]

    @classmethod
    def of(cls, column: Column) -> Piece:
        return cls(column, *distinct_texts(column))

    def sample(self) -> list[str]:
        """The texts of some of the rows that have one."""
        codes = self.codes[np.array(self.texts, object).astype(bool)[self.codes]]
        if len(codes) > _SAMPLED:
            codes = np.random.default_rng(0).choice(codes, _SAMPLED, replace=False)
        return [self.texts[code] for code in codes.tolist()]

    @cached_property
    def shorts(self) -> list[str]:
        """The dates such as 01/02/03."""
        return [*filter(is_short, self.texts)]


def settled(form: Form, pieces: list[Piece], options: DataOptions) -> list[Form]:
    """The form with each file's own order of dates, or its decimal mark."""
    if form.name == "date":
        return [replace(form, order=order) for order in _orders(pieces, options)]
    if form.name != "number":
        return [form] * len(pieces)
    first = NumberNotation.of(pieces[0].column, options)
    # The unit is the first file's, and a mark that is given holds where a file leaves it open.
    others = [_notation(piece.column, options, first) for piece in pieces[1:]]
    return [replace(form, numbers=numbers) for numbers in (first, *others)]


def _notation(column: Column, options: DataOptions, first: NumberNotation) -> NumberNotation:
    known = first if first.unit else None
    try:
        return NumberNotation.of(column, replace(options, decimal=None), known)
    except InputError:
        return NumberNotation.of(column, options, known)


def for_new_rows(form: Form, piece: Piece, options: DataOptions) -> Form:
    """The known rows' form, with what it leaves open of how a new file is written."""
    if form.name == "number":
        mark = NumberNotation.of(piece.column, options, form.numbers).mark
        return replace(form, numbers=replace(form.numbers, mark=mark))
    if form.name != "date" or not piece.shorts:
        return form
    best = best_orders(piece.shorts, ())
    if not (order := _told_order(options) or form.order) and len(best) > 1:
        raise _ambiguous(piece, best)
    return replace(form, order=order or best[0])


def _told_order(options: DataOptions) -> str:
    by_day = {True: "DMY", False: "MDY", None: ""}[options.day_first]
    return "YMD" if options.year_first else by_day


def _orders(pieces: list[Piece], options: DataOptions) -> list[str]:
    """Copies of a date in another spelling show the order. Without any, it does not matter."""
    told = _told_order(options)
    if not any(piece.shorts for piece in pieces) or (told and len(pieces) == 1):
        return [told] * len(pieces)
    known = {day for p in pieces for day in days([t for t in p.texts if t and not is_short(t)], "")}
    orders, usual = dict.fromkeys(map(id, pieces), ""), told
    doubt = {id(piece): len(best_orders(piece.shorts, known)) for piece in pieces}
    for piece in sorted((p for p in pieces if p.shorts), key=lambda p: doubt[id(p)]):
        best = best_orders(piece.shorts, known)
        if len(best) > 1 and known and usual not in best:
            raise _ambiguous(piece, best)
        order = orders[id(piece)] = usual if usual in best else best[0]
        usual = usual or order
        known |= set(days(piece.shorts, order))
    return [*orders.values()]


def _ambiguous(piece: Piece, orders: list[str]) -> InputError:
    text = next(t for t in piece.shorts if len({days([t], order)[0] for order in orders}) > 1)
    row = int(np.argmax(piece.codes == piece.texts.index(text)))
    return InputError(
        f"{piece.column.table.place(row)}: the dates in {piece.column.name!r}, such as {text!r}, "
        f"can be read in more than one order. Pass {' or '.join(ORDERS[o] for o in orders)}."
    )


def field_of(name: str, pieces: list[Piece], forms: list[Form]) -> Field:
    read = [form.read(piece.texts) for piece, form in zip(pieces, forms, strict=True)]
    places, values = pd.factorize(np.array(["", *(v for part in read for v in part)], object))
    starts = np.cumsum([1, *map(len, read)])
    codes = [places[start + piece.codes] for start, piece in zip(starts, pieces, strict=False)]
    return Field(name, forms[0].kind, values, np.concatenate(codes))
