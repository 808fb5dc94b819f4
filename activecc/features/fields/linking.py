"""Two lists as one table, with their columns aligned."""

from __future__ import annotations

from pathlib import Path

from activecc.features.fields.aligning import align, named_columns, spelt
from activecc.features.options import DataOptions
from activecc.io.tables import Table
from activecc.io.tables.linked import SIDES, LinkedTable, Match


def link_tables(first: Table, second: Table, options: DataOptions) -> LinkedTable:
    """What a journal has aligned stays so, but for the columns that `options.align` names."""
    asked = [named_columns(text, first, second) or ((), ()) for text in options.align]
    named = {column for a, b in asked for column in a + b}
    stored = (named_columns(text, first, second) for text in options.aligned)
    kept = [spelt(match) for match in stored if match and not named & {*match[0], *match[1]}]
    unused = [name for name in (options.truth, options.id_column, *options.ignore) if name]
    matches = align(first, second, [*options.align, *kept], unused)
    return LinkedTable((first, second), matches, _file_names(first, second))


def _file_names(*tables: Table) -> list[str]:
    """As short as tells them apart."""
    paths = [Path(table.origin) for table in tables]
    forms = ([p.name for p in paths], [Path(*p.parts[-2:]).as_posix() for p in paths])
    marked = [f"{side}{path.name}" for side, path in zip(SIDES, paths, strict=True)]
    return next((names for names in forms if names[0] != names[1]), marked)


def alignment(table: LinkedTable) -> list[Match]:
    """The matches, and each column that has none."""
    return [match for column, match in table.made_of.items() if not table.is_joined(column)]


def alignment_lines(table: LinkedTable) -> list[str]:
    """For a person to check: which columns were taken for each other, and which stand alone."""
    matches = alignment(table)
    pairs = [
        [" + ".join(c.name for c in side) for side in match] for match in matches if all(match)
    ]
    lines = ["Aligned: " + ", ".join(a if a == b else f"{a} = {b}" for a, b in pairs)]
    for side, own in enumerate(table.tables):
        if alone := [match[side][0].name for match in matches if not match[not side]]:
            lines.append(f"Only in {own.origin}: {', '.join(alone)}")
    return lines
