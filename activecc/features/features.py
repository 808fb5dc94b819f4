"""A table's features: each column's kind, its encoder, and a report of both."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array
from activecc._limits import MAX_FEATURE_CELLS, check_limit
from activecc._progress import progress
from activecc._text import listing
from activecc.errors import InputError
from activecc.features.arrays import large_array, sampled_scaler, scaled_array
from activecc.features.encoders import Encoder, NumberEncoder
from activecc.features.kinds import guess_kind
from activecc.features.options import KINDS, DataOptions
from activecc.features.quantities import NumberNotation
from activecc.features.recipe import ENCODERS, Recipe
from activecc.features.scaling import SCALES
from activecc.features.text import with_text_model
from activecc.io.tables import Column

_UNUSED = {"identifier": "left out: an identifier", "empty": "left out: it is empty"}


class Features:
    """Fitted on some columns of a table.

    Attributes
    ----------
    X : the table's features
    kinds, summaries : by column name, what it holds and what was done with it
    spans : by the name of each used column, its columns of X
    recipe : makes the features of other rows
    options : those given, with the text model that was used
    """

    def __init__(self, columns: list[Column], options: DataOptions) -> None:
        table = columns[0].table
        self.spans: dict[str, slice] = {}
        self.options = options
        if (array := large_array(table, options)) is None:
            encoders = self._fit_columns(columns, options)
        else:
            encoders = self._fit_array(array, columns, options.scale)
        self.recipe = Recipe(encoders, [column.name for column in table.columns])

    def parts(self) -> list[tuple[str, int, bool]]:
        """Each used column's name and first feature, and the same for the mark of its blanks."""
        found = []
        for name, span in self.spans.items():
            encoder = self.recipe.encoders[name]
            has_mark = isinstance(encoder, NumberEncoder) and encoder.marks_blanks
            found += [(name, span.start, False), (name, span.start + 1, True)][: 1 + has_mark]
        return found

    def _fit_array(
        self, array: Array, columns: list[Column], scale: str | None
    ) -> dict[str, Encoder]:
        indices = [column.index for column in columns]
        scaler = sampled_scaler(array, indices, scale)
        self.X = scaled_array(array, indices, scaler, columns[0].table)
        self.kinds = {column.name: "number" for column in columns}
        self.summaries = dict.fromkeys(self.kinds, f"number, {SCALES[scaler.scale]}")
        self.spans = {name: slice(at, at + 1) for at, name in enumerate(self.kinds)}
        return {
            name: NumberEncoder(NumberNotation(), scaler.of_column(at))
            for at, name in enumerate(self.kinds)
        }

    def _fit_columns(self, columns: list[Column], options: DataOptions) -> dict[str, Encoder]:
        self.kinds = _decide_kinds(columns, options)
        self.summaries = {name: _UNUSED.get(kind, "") for name, kind in self.kinds.items()}
        used = [column for column in columns if self.kinds[column.name] in ENCODERS]
        texts = [column for column in used if self.kinds[column.name] == "text"]
        options = self.options = with_text_model(options, texts)
        encoders: dict[str, Encoder] = {}
        parts: list[Array] = []
        width = 0
        with progress("Making features", len(used)) as reached:
            for done, column in enumerate(used, 1):
                name = column.name
                encoder, part, summary = ENCODERS[self.kinds[name]].fit(column, options)
                self.summaries[name] = summary
                if encoder is not None:
                    encoders[name], self.spans[name] = encoder, slice(width, width + part.shape[1])
                    parts.append(part)
                    width += part.shape[1]
                cells = len(part) * width if part.shape[1] > 1 else 0
                check_limit(cells, MAX_FEATURE_CELLS, "features", "--ignore some columns.")
                reached(done)
        if not parts:
            reasons = listing([f"{name} ({why})" for name, why in self.summaries.items()], 4)
            raise InputError(
                f"{columns[0].table.origin} has no column that tells its rows apart: {reasons}. "
                "Name one with --number, --category or --text."
            )
        self.X = parts[0] if len(parts) == 1 else np.hstack(parts)
        return encoders


def told_kinds(columns: list[Column], options: DataOptions) -> dict[str, str]:
    """By column name, the kind that an option gives it."""
    table = columns[0].table
    told: dict[str, str] = {}
    for kind in KINDS:
        for name in getattr(options, kind):
            column = table.find(name, f"--{kind}")
            if told.setdefault(column.name, kind) != kind or column not in columns:
                raise InputError(f"The column {column.name!r} is given two roles. Choose one.")
    return told


def _decide_kinds(columns: list[Column], options: DataOptions) -> dict[str, str]:
    table, told = columns[0].table, told_kinds(columns, options)
    kinds = {
        column.name: told.get(column.name) or guess_kind(column, column is table.columns[0])
        for column in columns
    }
    if not any(kind in ENCODERS for kind in kinds.values()):
        # A bare list of names or codes is sorted by their spelling.
        for column in columns:
            if kinds[column.name] == "identifier":
                is_spelled = any(sign.isalpha() for sign in str(column[0]))
                kinds[column.name] = "text" if is_spelled else "number"
    elif not told and [kind for kind in kinds.values() if kind in ENCODERS] == ["category"]:
        # As categories, all different values would be equally far apart.
        kinds = {name: "text" if kind == "category" else kind for name, kind in kinds.items()}
    return kinds
