"""Coherence: the agreement between the constraints of a set, in its three kinds."""

from __future__ import annotations

from typing import Literal, NamedTuple, overload

import numpy as np

from activecc._arrays import Array, Matrix, Seed, as_generator
from activecc.constraints import ConstraintSet
from activecc.constraints.constraint_set import gather_constraints
from activecc.errors import InputError
from activecc.measures import local
from activecc.measures.dissimilarity import Dissimilarity, Metric
from activecc.measures.overlap import overlap_coherence

KINDS = ("strict", "graded", "local")
_LOCAL_SAMPLE = 400


class Estimate(NamedTuple):
    """A value and its standard error, which is 0 where the value is exact."""

    value: float
    error: float


@overload
def coherence(
    X: Matrix,
    constraints: ConstraintSet,
    kind: str = ...,
    *,
    metric: Metric = ...,
    per_constraint: Literal[False] = ...,
    random_state: Seed = ...,
) -> float: ...
@overload
def coherence(
    X: Matrix,
    constraints: ConstraintSet,
    kind: str = ...,
    *,
    metric: Metric = ...,
    per_constraint: Literal[True],
    random_state: Seed = ...,
) -> Array: ...
def coherence(
    X: Matrix,
    constraints: ConstraintSet,
    kind: str = "strict",
    *,
    metric: Metric = "euclidean",
    per_constraint: bool = False,
    random_state: Seed = 0,
) -> float | Array:
    """How far the constraints agree with each other, from 0 to 1.

    Parameters
    ----------
    X : features, or a square matrix of dissimilarities with ``metric="precomputed"``
    constraints : ConstraintSet
        Without a must-link or without a cannot-link nothing disagrees, and the result is 1.
    kind : "strict", "graded" or "local"
        "strict" is the share of (must-link, cannot-link) pairs with no projected overlap in either
        direction. "graded" is the mean share of the cannot-link that the must-link's projection
        leaves free. "local" is the share of the weight near a constraint that is of its own type.
    metric : a name that scipy knows, a function of two rows, or "precomputed"
    per_constraint : bool
        Return a value for each constraint, in the set's order.
    random_state : int
        Matters only for large sets, which are sampled: see `estimate_coherence`.
    """
    if not per_constraint:
        return estimate_coherence(
            X, constraints, kind, metric=metric, random_state=random_state
        ).value
    if _check_kind(kind) == "local":
        return local.local_coherence(X, constraints, metric=metric, random_state=random_state)
    distance = Dissimilarity(X, metric)
    constraints = gather_constraints(distance.n_rows, constraints)
    return overlap_coherence(distance, constraints, kind, as_generator(random_state))[0]


def estimate_coherence(
    X: Matrix,
    constraints: ConstraintSet,
    kind: str = "strict",
    *,
    metric: Metric = "euclidean",
    random_state: Seed = 0,
) -> Estimate:
    """A set's `coherence` with its standard error.

    "strict" and "graded" are exact up to four million pairs, "local" up to 3,000 constraints.
    """
    distance = Dissimilarity(X, metric)
    constraints = gather_constraints(distance.n_rows, constraints)
    return set_coherence(distance, constraints, kind, as_generator(random_state))


def set_coherence(
    distance: Dissimilarity, constraints: ConstraintSet, kind: str, rng: np.random.Generator
) -> Estimate:
    _check_kind(kind)
    size, must_link = len(constraints), constraints.must_link
    if must_link.all() or not must_link.any():
        return Estimate(1.0, 0.0)
    if kind != "local":
        values, error = overlap_coherence(distance, constraints, kind, rng)
        return Estimate(float(values[must_link].mean()), error)
    exact = size <= local.MAX_EXACT_CONSTRAINTS
    chosen = np.arange(size) if exact else rng.choice(size, _LOCAL_SAMPLE, replace=False)
    values = local.exact_local_coherence(distance, constraints, chosen)
    variance = values.var(ddof=1) * (1 / len(chosen) - 1 / size)
    return Estimate(float(values.mean()), float(np.sqrt(variance)))


def _check_kind(kind: str) -> str:
    if kind not in KINDS:
        raise InputError(f"kind must be 'strict', 'graded' or 'local', not {kind!r}.")
    return kind
