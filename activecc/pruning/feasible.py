"""The part of a conflict-free set that k clusters can satisfy."""

from __future__ import annotations

import networkx as nx
import numpy as np
from scipy import sparse

from activecc._arrays import Array
from activecc.constraints import ConstraintSet
from activecc.constraints.colouring import colour
from activecc.errors import GaveUpError, InfeasibleError
from activecc.models.protocol import Partition

_SWEEPS = 10


def satisfiable_part(
    partition: Partition, given: ConstraintSet, kept: Array, trust: Array, protected: Array, k: int
) -> Array:
    """The mask `kept`, less what a good labelling with `k` clusters violates, if none fits all.

    The search for that labelling starts from the `partition`.
    """
    rows, ends = np.unique(given.pairs, return_inverse=True)
    ends, same = ends.reshape(-1, 2), given.must_link
    labels = np.searchsorted(partition.ids, partition.place(rows)[0]) % k

    def groups_and_colours(mask: Array) -> tuple[Array, dict[int, int]]:
        group = given[mask].closure_graph.groups_of(rows)
        _, first, group = np.unique(group, return_index=True, return_inverse=True)
        leader = first[group]
        # Named by real rows, for the message of an error.
        graph = nx.Graph(rows[leader[ends[mask & ~same]]].tolist())
        hint = dict(zip(rows.tolist(), labels.tolist(), strict=True))
        return leader, colour(graph, k, hint=hint)

    try:
        groups_and_colours(kept)
    except (InfeasibleError, GaveUpError):
        leader, fixed = groups_and_colours(protected)
    else:
        return kept
    pinned = np.isin(rows, list(fixed))
    labels[pinned] = [fixed[row] for row in rows[pinned].tolist()]
    pull = np.where(same, trust, -trust)[kept]
    graph = sparse.csr_array((pull, tuple(leader[ends[kept]].T)), shape=(len(rows),) * 2)
    graph = (graph + graph.T).tolil()
    graph.setdiag(0)
    _improve(labels, graph.tocsr(), np.setdiff1d(leader, np.flatnonzero(pinned)), k)
    return kept & (np.equal(*labels[leader[ends]].T) == same)


def _improve(labels: Array, graph: sparse.csr_array, free: Array, k: int) -> None:
    """Move one row at a time to the cluster that breaks the least trust."""
    for _ in range(_SWEEPS):
        gains = graph @ np.eye(k)[labels]
        restless = free[gains[free].max(axis=1) > gains[free, labels[free]] + 1e-9]
        for row in restless:
            span = slice(graph.indptr[row], graph.indptr[row + 1])
            gain = np.bincount(labels[graph.indices[span]], graph.data[span], minlength=k)
            if gain.max() > gain[labels[row]] + 1e-9:
                labels[row] = gain.argmax()
        if not len(restless):
            return
