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
    """What `estimate_coherence` returns.

    Attributes
    ----------
    value : float
        The coherence.
    error : float
        Its standard error, which is 0 where the value is exact.

    Examples
    --------
    >>> from activecc import ConstraintSet
    >>> from activecc.measures import estimate_coherence
    >>> estimate_coherence([[0, 0], [4, 0], [0, 1]], ConstraintSet(ml=[(0, 2)], cl=[(0, 1)]))
    Estimate(value=1.0, error=0.0)
    """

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
    """Measure how far the constraints of a set agree with each other, from 0 to 1.

    A must-link and a cannot-link disagree where they lie along the same direction in the same
    place. A set that lacks either type has nothing that disagrees, and gets 1.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
        The features. With `metric="precomputed"` it is a square matrix of dissimilarities.
    constraints : ConstraintSet
        The set to measure. Its weights are not used.
    kind : "strict", "graded" or "local"
        "strict" is the share of the (must-link, cannot-link) pairs in which neither one's
        projection overlaps the other. "graded" is the mean share of the cannot-link that the
        must-link's projection leaves free. "local" is the mean share of the weight near a
        constraint that is of its own type.
    metric : str or callable
        A name that scipy's `cdist` knows, a function of two rows, or "precomputed".
    per_constraint : bool
        Whether to return a value for each constraint.
    random_state : int
        The seed for large sets, which are sampled as `estimate_coherence` says.

    Returns
    -------
    float, or array of shape (n_constraints,)
        The set's coherence, or with `per_constraint` each constraint's, in the set's order.

    References
    ----------
    Wagstaff, Basu and Davidson (2006). When Is Constrained Clustering Beneficial, and Why?

    Examples
    --------
    The cannot-link runs from left to right. An upright must-link leaves it free, and one that runs
    along half of it does not.

    >>> from activecc import ConstraintSet, coherence
    >>> X = [[0, 0], [4, 0], [0, 1], [2, 1]]
    >>> coherence(X, ConstraintSet(ml=[(0, 2)], cl=[(0, 1)]), "graded")
    1.0
    >>> round(coherence(X, ConstraintSet(ml=[(2, 3)], cl=[(0, 1)]), "graded"), 2)
    0.5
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
    """Measure a set's coherence, together with the standard error that sampling adds.

    The arguments are those of `coherence`. The kinds "strict" and "graded" are exact up to four
    million (must-link, cannot-link) pairs, and "local" up to 3,000 constraints.

    Returns
    -------
    Estimate
        The `value` and its `error`.

    Examples
    --------
    >>> from activecc import ConstraintSet
    >>> from activecc.measures import estimate_coherence
    >>> X = [[0, 0], [4, 0], [0, 1], [2, 1]]
    >>> found = estimate_coherence(X, ConstraintSet(ml=[(2, 3)], cl=[(0, 1)]), "graded")
    >>> round(found.value, 2), found.error
    (0.5, 0.0)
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
