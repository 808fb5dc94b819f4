"""The fourth open question: does coherence rise while a metric is learned?"""

from __future__ import annotations

from typing import Any

import pandas as pd
from sklearn.base import clone

from activecc._arrays import Matrix, Seed, as_generator, check_count, draw_seed
from activecc.cluster import MKMeans, MPCKMeans
from activecc.constraints import ConstraintSet
from activecc.errors import InputError
from activecc.experiments.sampling import labelled, random_constraints
from activecc.measures import coherence
from activecc.measures.agreement import KINDS


def coherence_by_iteration(
    X: Matrix,
    constraints: ConstraintSet,
    model: MKMeans | MPCKMeans,
    n_iterations: int = 10,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """Follow the coherence of a set while a clusterer learns its metric from it.

    Parameters
    ----------
    X : array or DataFrame of shape (n_rows, n_features)
        The features.
    constraints : ConstraintSet
        The set to learn from, and to measure.
    model : MKMeans or MPCKMeans
        It must learn one metric for all clusters. A copy of it is fitted.
    n_iterations : int
        How many iterations to follow.
    random_state : int, optional
        The seed of a `model` that has no whole-number seed of its own.

    Returns
    -------
    DataFrame
        Each kind of coherence after each iteration. At iteration 0 the metric is Euclidean.

    Examples
    --------
    >>> from activecc import MPCKMeans, load_dataset
    >>> from activecc.experiments import coherence_by_iteration, random_constraints
    >>> X, y = load_dataset("wine")
    >>> constraints = random_constraints(y, 40, random_state=0)
    >>> coherence_by_iteration(X, constraints, MPCKMeans(3), n_iterations=2).round(2)
               strict  graded  local
    iteration
    0            0.45    0.79   0.65
    1            0.02    0.84   0.79
    2            0.02    0.85   0.79
    """
    if not isinstance(model, MKMeans | MPCKMeans) or model.per_cluster:
        raise InputError("Give an MKMeans or MPCKMeans with one metric for all clusters.")
    model = clone(model).set_params(n_init=1)
    if not isinstance(model.random_state, int):
        model.set_params(random_state=draw_seed(as_generator(random_state)))
    rows = [[coherence(X, constraints, kind) for kind in KINDS]]
    converged = False
    for iteration in range(1, check_count(n_iterations, "n_iterations") + 1):
        if converged:
            rows.append(rows[-1])
            continue
        # The same seed retraces the same run, so a shorter fit shows an earlier state.
        mapped = model.set_params(max_iter=iteration).fit_transform(X, constraints=constraints)
        rows.append([coherence(mapped, constraints, kind) for kind in KINDS])
        converged = model.n_iter_ < iteration
    return pd.DataFrame(rows, columns=list(KINDS)).rename_axis("iteration")


def coherence_while_learning(
    X: Matrix,
    y: Any,
    *,
    form: str = "diagonal",
    size: int = 25,
    n_iterations: int = 10,
    n_rounds: int = 100,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """Repeat `coherence_by_iteration` for `MPCKMeans`, on random true sets.

    Parameters
    ----------
    X : array or DataFrame of shape (n_rows, n_features)
        The features, which are taken as they are.
    y : array of shape (n_rows,)
        The true classes.
    form : {"diagonal", "full"}
        The form of the learned metric.
    size : int
        The number of constraints in a set.
    n_iterations : int
        How many iterations to follow.
    n_rounds : int
        How many times the experiment is repeated.
    random_state : int, optional
        The seed of all that is drawn.

    Returns
    -------
    DataFrame
        Each kind of coherence, by round and iteration.

    Examples
    --------
    >>> from activecc import load_dataset
    >>> from activecc.experiments import coherence_while_learning
    >>> X, y = load_dataset("wine")
    >>> rounds = coherence_while_learning(X, y, n_iterations=2, n_rounds=3)
    >>> rounds.groupby("iteration")["graded"].mean().round(2).tolist()
    [0.79, 0.83, 0.83]
    """
    (X, y, k), rng = labelled(X, y), as_generator(random_state)
    model = MPCKMeans(k, form=form)
    rounds = {
        number: coherence_by_iteration(
            X, random_constraints(y, size, rng), model, n_iterations, rng
        )
        for number in range(check_count(n_rounds, "n_rounds"))
    }
    return pd.concat(rounds, names=["round"])
