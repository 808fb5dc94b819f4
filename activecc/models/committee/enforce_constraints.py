"""Labels for the answered rows that satisfy every kept constraint."""

from __future__ import annotations

from contextlib import suppress
from itertools import count

import networkx as nx
import numpy as np

from activecc._arrays import Array
from activecc.constraints.closure import Closure
from activecc.constraints.colouring import colour
from activecc.errors import GaveUpError, InfeasibleError
from activecc.models.committee.linear_algebra import means, softmax


def enforce_constraints(chances: Array, rows: Array, closure: Closure, k: int | None) -> Array:
    """The label of each of `rows`, from its `chances`. A label past their columns opens a cluster.

    A cluster past `k` is opened only if a search finds no way without it.
    """
    group = closure.groups_of(rows)
    # A mean, since the chances of linked rows share their evidence.
    chances = softmax(means(np.log(chances + 1e-9), group, group.max() + 1))
    labels, graph = chances.argmax(axis=1), closure.apart
    apart = np.array(graph.edges, np.intp).reshape(-1, 2)
    if (clashing := np.equal(*labels[apart].T)).any():
        _move_the_least_sure(labels, chances, graph, np.unique(apart[clashing]))
        if k is not None and labels.max() >= (allowed := max(k, chances.shape[1])):
            hint = {
                g: int(labels[g] if labels[g] < allowed else chances[g].argmax()) for g in graph
            }
            with suppress(InfeasibleError, GaveUpError):
                found = colour(closure.sorted_apart(), allowed, hint=hint)
                labels[list(found)] = list(found.values())
    return labels[group]


def _move_the_least_sure(labels: Array, chances: Array, graph: nx.Graph, clashing: Array) -> None:
    labels[clashing] = -1
    for g in clashing[np.argsort(-chances[clashing].max(axis=1), kind="stable")].tolist():
        taken = set(labels[list(graph[g])].tolist())
        wishes = np.argsort(-chances[g], kind="stable").tolist()
        free = [c for c in wishes if c not in taken]
        labels[g] = free[0] if free else next(c for c in count(len(wishes)) if c not in taken)
