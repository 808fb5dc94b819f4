"""Questions that are useful together."""

from __future__ import annotations

from collections.abc import Iterator

import networkx as nx
import numpy as np

from activecc._arrays import Array
from activecc.constraints.closure import Closure
from activecc.models.protocol import HasGeometry, Model


def spread(model: Model, rows: Array, scores: Array) -> Iterator[int]:
    """Positions, picked greedily: each row's score falls by what the picked ones will reveal."""
    if not len(rows):
        return
    if not isinstance(model, HasGeometry):
        yield from np.argsort(-scores, kind="stable").tolist()
        return
    scores = scores - min(scores.min(), 0) + 1e-12
    yield (best := int(scores.argmax()))
    overlap = model.overlap(rows)
    for _ in rows[1:]:
        scores = np.where(scores < 0, scores, scores * (1 - overlap[best]))
        scores[best] = -1
        yield (best := int(scores.argmax()))


class Forest:
    """Admits a question to a batch only if no answers to the others could settle it."""

    def __init__(self, closure: Closure) -> None:
        self._closure = closure
        self._trees = nx.utils.UnionFind()
        self._groups: dict[int, list[int]] = {}

    def admit(self, i: int, j: int) -> bool:
        closure = self._closure
        g, h = (self._trees[closure.group_of.get(row, -1 - row)] for row in (i, j))
        first, second = self._groups.get(g, [g]), self._groups.get(h, [h])
        if g == h or any(closure.apart.has_edge(a, b) for a in first for b in second):
            return False
        self._trees.union(g, h)
        self._groups[self._trees[g]] = first + second
        return True
