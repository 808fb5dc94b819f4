"""The column of a constraint file that says who answered."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from activecc.io.constraint_files.keys import find_key_columns
from activecc.io.tables import Column, Table
from activecc.io.tables.cells import id_text, is_blank

# Surest first: a table may have both a "worker" and a "user" that the pair is about.
_HEADINGS = (
    "annotator|worker|rater|labell?er|coder|judge|assessor|(annotat|labell?|answer|rat|judg)edby",
    "performer|reviewer|contributor|expert|oracle|voter|who|user",
)


def find_annotators(table: Table, name: str | None) -> Column | None:
    """The column of that name or, if none is named, one that is headed like a list of people."""
    if name is not None:
        return table.find(name, "--annotator-column")
    # Beside two columns of rows, or one of labels, such a heading is the answers' or the rows'.
    if len(table.columns) - len(find_key_columns(table)) < (3 if table.get("label") else 4):
        return None
    for headings in _HEADINGS:
        for column in table.columns:
            if re.fullmatch(f"({headings})(s|id|name)?", heading(column)):
                return column
    return None


def heading(column: Column) -> str:
    """A column's name with nothing but its letters and digits."""
    return re.sub(r"[\W_]", "", column.header.casefold())


def read_annotators(cells: Iterable[Any]) -> list[str | None]:
    # A CSV guards a name such as @ana with a quote.
    return [None if is_blank(c) else re.sub("^'(?=[-=+@])", "", id_text(c)) for c in cells]
