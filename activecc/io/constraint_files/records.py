"""The digests by which a constraint file knows the data's records, and how they were made.

Stored files hold a rule's heading, so its form never changes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote, unquote

import numpy as np

from activecc._arrays import Array, Matrix
from activecc._limits import MAX_TABLE_COLUMNS
from activecc.io.digests import RECIPE, mix, record_digests
from activecc.io.row_keys import RowKeys, features_fingerprint
from activecc.io.sketches import matrix_digests
from activecc.io.tables import Column, Table
from activecc.io.tables.numbers import parse_numbers

_HEADING = re.compile(r"records_(?:v([1-9]\d*)|matrix)(?:_first_(\d+))?(?::(\S+))?", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*?)(0|[1-9][0-9]{0,5})")
_RUN = re.compile(r"(.*)\*(\d+)-(\d+)")
_SHORTEST_RUN = 4


@dataclass(frozen=True)
class DigestRule:
    """Which `columns` of a table were digested, by which `recipe`. A bare matrix has no columns.

    An old journal knows only a fingerprint of its `n_first` rows together. Each row's digest then
    comes from that and from the row's position.
    """

    columns: tuple[str, ...] = ()
    recipe: int = RECIPE
    n_first: int = 0

    @property
    def heading(self) -> str:
        """Plain ASCII with no space, comma or quote, which any program leaves as it is."""
        kind = f"v{self.recipe}" if self.columns else "matrix"
        first = f"_first_{self.n_first}" if self.n_first else ""
        return f"records_{kind}{first}" + (":" + "+".join(_in_runs(self.columns))) * any(
            self.columns
        )

    @classmethod
    def of(cls, heading: str) -> DigestRule | None:
        found = _HEADING.fullmatch(heading.strip())
        if found is None or bool(found[1]) != bool(found[3]):
            return None
        names = (name for part in (found[3] or "").split("+") if part for name in _spelt_out(part))
        return cls(tuple(names), int(found[1] or RECIPE), int(found[2] or 0))


def _in_runs(names: Iterable[str]) -> Iterator[str]:
    """x1, x2 and so on to x768 become x*1-768."""
    runs: list[tuple[str, range | None]] = []
    for name in names:
        if (found := _NUMBERED.fullmatch(name)) is None:
            runs.append((name, None))
            continue
        stem, first = found[1], int(found[2])
        if runs and runs[-1][0] == stem and (run := runs[-1][1]) and run.stop == first:
            first = run.start
            runs.pop()
        runs.append((stem, range(first, int(found[2]) + 1)))
    for stem, run in runs:
        text = quote(stem, safe="", errors="replace")
        if run and len(run) >= _SHORTEST_RUN:
            yield f"{text}*{run[0]}-{run[-1]}"
        else:
            yield from (f"{text}{number}" for number in run or [""])


def _spelt_out(part: str) -> list[str]:
    if (run := _RUN.fullmatch(part)) is None:
        return [unquote(part)]
    numbers = range(int(run[2]), int(run[3]) + 1)[:MAX_TABLE_COLUMNS]
    return [f"{unquote(run[1])}{number}" for number in numbers]


def digests_of_order(fingerprint: str, n_rows: int) -> Array:
    """For a rule with `n_first`."""
    return mix(np.uint64(int(fingerprint[-16:], 16)) + np.arange(n_rows, dtype=np.uint64))


@dataclass(frozen=True)
class Records:
    """What is at hand of the data: its `table`, its features `X`, or only `stored` digests.

    `rule` is the one by which files are written.
    """

    rule: DigestRule
    table: Table | None = None
    X: Matrix = None
    stored: Array | None = None

    @classmethod
    def of_table(cls, table: Table, names: Sequence[str] = (), X: Matrix = None) -> Records:
        """Known by the columns of these `names`, or else by all."""
        return cls(DigestRule(tuple(names or (c.name for c in table.columns))), table, X)

    @cached_property
    def digests(self) -> Array:
        return next(self.digests_by(self.rule)) if self.stored is None else self.stored

    def missing(self, rule: DigestRule) -> list[str]:
        return [name for name in rule.columns if self.table is None or not self.table.get(name)]

    def digests_by(self, rule: DigestRule) -> Iterator[Array]:
        """Each row's digest, for every form of the data that the rule may have been applied to."""
        n = rule.n_first
        if rule.columns:
            digests = record_digests(self._columns(rule), rule.recipe)
            yield digests_of_order(RowKeys(digests[:n]).fingerprint(), n) if n else digests
            return
        for X in self._matrices():
            yield digests_of_order(features_fingerprint(X[:n]), n) if n else matrix_digests(X)

    def _columns(self, rule: DigestRule) -> list[Column]:
        return [] if self.table is None else [*filter(None, map(self.table.get, rule.columns))]

    def _matrices(self) -> Iterator[Matrix]:
        """The features, and the table's own numbers before any scaling."""
        if self.X is not None:
            yield self.X
        if self.table is None:
            return
        mark = self.table.decimal_mark or "."
        for columns in dict.fromkeys(map(tuple, (self._columns(self.rule), self.table.columns))):
            parts = (
                np.concatenate([parse_numbers(c, mark) for c in one.chunks()]) for one in columns
            )
            if numeric := [part for part in parts if not np.isnan(part).any()]:
                yield np.column_stack(numeric)
