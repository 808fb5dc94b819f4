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
    """Each kind of coherence under `model`'s metric after each iteration; 0 is Euclidean.

    `model` is not changed. `random_state` seeds it if it has no whole-number seed of its own.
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
    """`coherence_by_iteration` of `MPCKMeans` on random true sets, by round and iteration."""
    (X, y, k), rng = labelled(X, y), as_generator(random_state)
    model = MPCKMeans(k, form=form)
    rounds = {
        number: coherence_by_iteration(
            X, random_constraints(y, size, rng), model, n_iterations, rng
        )
        for number in range(check_count(n_rounds, "n_rounds"))
    }
    return pd.concat(rounds, names=["round"])
