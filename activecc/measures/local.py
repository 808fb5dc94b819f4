"""Local coherence: do the constraints in a constraint's vicinity pull the same way?"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from activecc._arrays import Array, Matrix, Seed, as_generator, blocks
from activecc.constraints import ConstraintSet
from activecc.constraints.constraint_set import gather_constraints
from activecc.measures.dissimilarity import Dissimilarity, Metric

MAX_EXACT_CONSTRAINTS = 3_000
_REACH = 10  # the gap to this nearest constraint sets the width of the vicinity
_LEAF, _TREES, _KEPT = 192, 4, 40
_TILE = 2_048


def local_coherence(
    X: Matrix, constraints: ConstraintSet, *, metric: Metric = "euclidean", random_state: Seed = 0
) -> Array:
    """For each constraint, the share of the weight in its vicinity that is of its own type.

    Exact up to 3,000 constraints. Above that the vicinity is the 40 nearest constraints that an
    approximate search finds, in time and memory near to linear.
    """
    distance = Dissimilarity(X, metric)
    constraints = gather_constraints(distance.n_rows, constraints)
    if len(constraints) <= MAX_EXACT_CONSTRAINTS:
        return exact_local_coherence(distance, constraints, np.arange(len(constraints)))
    neighbours, near = _nearest_constraints(distance, constraints.pairs, as_generator(random_state))
    types = constraints.must_link
    return _own_share(near, types[neighbours] == types[:, None])


def exact_local_coherence(
    distance: Dissimilarity, constraints: ConstraintSet, chosen: Array
) -> Array:
    """The local coherence of the constraints at the positions `chosen`, against all others."""
    values, pairs, types = np.ones(len(chosen)), constraints.pairs, constraints.must_link
    if len(pairs) < 2:
        return values
    for block in blocks(len(chosen), min(len(pairs), 32_768)):
        own = chosen[block]
        near = gaps(distance, pairs[own], pairs)
        near[np.arange(len(own)), own] = np.inf
        values[block] = _own_share(near, types[own, None] == types)
    return values


def gaps(distance: Dissimilarity, a: Array, b: Array) -> Array:
    """From each pair of `a` to each of `b`: the distances between ends, matched the shorter way."""
    found = np.empty((len(a), len(b)))
    for part in blocks(len(b), 1, _TILE):
        d = distance.between(a.T.ravel(), b[part].T.ravel()).reshape(2, len(a), 2, -1)
        np.minimum(d[0, :, 0] + d[1, :, 1], d[0, :, 1] + d[1, :, 0], out=found[:, part])
    return found


def _own_share(near: Array, alike: Array) -> Array:
    """Weigh each gap g by exp(−(2g/h)²). An infinite gap marks what is no neighbour."""
    rank = min(_REACH, near.shape[1] - 1) - 1
    width = np.partition(near, rank, axis=1)[:, [rank]]
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = np.where(near == 0, 1, np.exp(-((2 * near / width) ** 2)))
    return (weights * alike).sum(axis=1) / weights.sum(axis=1)


def _nearest_constraints(
    distance: Dissimilarity, pairs: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Positions of and gaps to the nearest constraints that share a leaf of some random tree."""
    neighbours = np.zeros((len(pairs), _KEPT), np.int32)
    near = np.full(neighbours.shape, np.inf)
    place = np.full(len(pairs), -1)
    for _ in range(_TREES):
        for leaf in _leaves(distance, pairs, rng.permutation(len(pairs)), rng):
            found = gaps(distance, pairs[leaf], pairs[leaf])
            np.fill_diagonal(found, np.inf)
            place[leaf] = np.arange(len(leaf))
            known = np.where(place[neighbours[leaf]] < 0, near[leaf], np.inf)  # none twice
            place[leaf] = -1
            both = np.hstack([known, found])
            positions = np.hstack([neighbours[leaf], np.broadcast_to(leaf, found.shape)])
            best = np.argpartition(both, _KEPT, axis=1)[:, :_KEPT]
            near[leaf] = np.take_along_axis(both, best, axis=1)
            neighbours[leaf] = np.take_along_axis(positions, best, axis=1)
    return neighbours, near


def _leaves(
    distance: Dissimilarity, pairs: Array, members: Array, rng: np.random.Generator
) -> Iterator[Array]:
    """Halve by which of two random constraints is nearer, which needs no coordinates."""
    n_leaves = round(len(members) / _LEAF)
    if n_leaves < 2:
        yield members
        return
    to_pivots = gaps(distance, pairs[rng.choice(members, 2, replace=False)], pairs[members])
    cut = len(members) * (n_leaves // 2) // n_leaves
    for half in np.split(members[np.argpartition(to_pivots[0] - to_pivots[1], cut)], [cut]):
        yield from _leaves(distance, pairs, half, rng)
