"""Two files as one table: the rows of the first and then those of the second."""

from __future__ import annotations

from activecc.io.tables import Table, fold
from activecc.io.tables.table import unused_name


def stacked(first: Table, second: Table, names: tuple[str, str]) -> Table:
    """Its last column gives each row the name of its file."""
    pairs = {column: second.get(column.name) for column in first.columns}
    columns = {a.name: [*a, *(b or [None] * len(second))] for a, b in pairs.items()}
    for column in second.columns:
        if column not in pairs.values():
            columns[column.name] = [*[None] * len(first), *column]
    source = unused_name("source", set(map(fold, columns)))
    columns[source] = [names[0]] * len(first) + [names[1]] * len(second)
    return Table.from_columns(f"{first.origin} with {second.origin}", dict(columns))
