"""Informativeness: what a constraint set says that a clusterer would not find alone."""

from __future__ import annotations

from typing import Any, Literal, overload

import numpy as np
import pandas as pd
from sklearn.base import clone

from activecc._arrays import Array, Matrix
from activecc.constraints import ConstraintSet
from activecc.constraints.constraint_set import gather_constraints
from activecc.constraints.handover import keywords_for
from activecc.errors import InputError


@overload
def informativeness(
    X: Matrix, constraints: ConstraintSet, clusterer: Any, *, per_constraint: Literal[False] = ...
) -> float: ...
@overload
def informativeness(
    X: Matrix, constraints: ConstraintSet, clusterer: Any, *, per_constraint: Literal[True]
) -> Array: ...
def informativeness(
    X: Matrix, constraints: ConstraintSet, clusterer: Any, *, per_constraint: bool = False
) -> float | Array:
    """Measure the share of the constraints that a clusterer violates when it runs without them.

    False constraints are informative too, so read this measure together with `coherence`.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
        The features.
    constraints : ConstraintSet
        The set to measure. Its weights are not used, and an empty set gets 0.
    clusterer : estimator, or array of shape (n_rows,)
        A clusterer, of which a copy is fitted without constraints, or the labels that one gave.
    per_constraint : bool
        Whether to return a value for each constraint.

    Returns
    -------
    float, or array of shape (n_constraints,)
        The share, or with `per_constraint` a 1 for each violated constraint and a 0 for each other
        one, in the set's order.

    References
    ----------
    Wagstaff, Basu and Davidson (2006). When Is Constrained Clustering Beneficial, and Why?

    Examples
    --------
    K-means puts rows 0 and 1 together by itself, so only the second must-link tells it something.

    >>> from activecc import ConstraintSet, PCKMeans, informativeness
    >>> X, constraints = [[0], [1], [9], [10]], ConstraintSet(ml=[(0, 1), (1, 2)])
    >>> informativeness(X, constraints, PCKMeans(2, random_state=0))
    0.5
    >>> informativeness(X, constraints, [0, 0, 1, 1], per_constraint=True).tolist()
    [0.0, 1.0]
    """
    labels = unconstrained_labels(X, clusterer)
    constraints = gather_constraints(len(labels), constraints)
    i, j = constraints.pairs.T
    violated = ((labels[i] == labels[j]) != constraints.must_link).astype(float)
    return violated if per_constraint else float(violated.sum() / max(1, len(violated)))


def unconstrained_labels(X: Matrix, clusterer: Any) -> Array:
    """Codes for the partition that a copy of `clusterer` finds alone, or for given labels."""
    if hasattr(clusterer, "fit"):
        model = clone(clusterer, safe=False)
        model.fit(X, **keywords_for(model, ConstraintSet()))
        clusterer = (model[-1] if hasattr(model, "steps") else model).labels_
    labels, n_rows = np.asarray(clusterer), X.shape[0] if hasattr(X, "shape") else len(X)
    if labels.shape != (n_rows,):
        raise InputError(
            f"Give a clusterer, or one label for each of the {n_rows} rows, "
            f"not a {type(clusterer).__name__} of shape {labels.shape}."
        )
    codes = pd.factorize(labels)[0]
    if codes.min(initial=0) < 0:
        raise InputError(f"The label of row {codes.argmin()} is missing. Give every row a label.")
    return codes
