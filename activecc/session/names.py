"""Which cluster each name belongs to now."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc.io.tables import fold
from activecc.session.events import Name

_FOLLOWED_ROWS = 100


def spread_sample(rows: Array) -> tuple[int, ...]:
    return tuple(rows[:: 1 + len(rows) // _FOLLOWED_ROWS].tolist())


def claims(names: list[Name], labels: Callable[[Array], Array]) -> dict[int, list[str]]:
    """The names most of whose rows each cluster holds: the larger, then the later, first."""
    found: dict[int, list[str]] = {}
    if not names:
        return found
    ranked = sorted(names, key=lambda name: name.size)[::-1]
    samples = [spread_sample(np.array(name.rows)) for name in ranked]
    ends = np.cumsum([len(rows) for rows in samples])
    for name, held in zip(ranked, np.split(labels(np.concatenate(samples)), ends), strict=False):
        found.setdefault(int(np.bincount(held).argmax()), []).append(name.name)
    return dict(sorted(found.items()))


def cluster_named(names: dict[int, str], name: str) -> int | None:
    """Case and spacing do not matter, unless known labels differ in nothing else."""
    alike = [cluster for cluster, own in names.items() if fold(own) == fold(name)]
    return min(alike, key=lambda cluster: names[cluster] != name, default=None)


def names_of_labels(labels: Iterable[Any]) -> list[Name]:
    """A name for each class among partly known labels."""
    codes, classes = pd.factorize(pd.Series(list(labels), dtype=object))
    members = (np.flatnonzero(codes == code) for code in range(len(classes)))
    return [
        Name(spread_sample(rows), _as_text(label), len(rows))
        for label, rows in zip(classes, members, strict=True)
    ]


def _as_text(label: Any) -> str:
    """A column of whole numbers with gaps arrives as floats."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)
