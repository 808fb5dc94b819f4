"""The paper's first open question: is the top-ranked of several constraint sets a better one?"""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import rand_score

from activecc._arrays import Matrix, Seed, as_generator, check_count, draw_seed
from activecc.cluster import COPKMeans
from activecc.experiments.sampling import labelled, random_constraints
from activecc.experiments.scores import mean_and_margin
from activecc.measures import rank_sets


def gain_from_choosing_sets(
    X: Matrix,
    y: Any,
    *,
    algorithm: Any = COPKMeans,
    n_sets: int = 20,
    size: int = 25,
    kind: str = "graded",
    n_rounds: int = 100,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """Measure how many Rand points a chosen constraint set gains over a random one.

    Each round draws several true sets and one start for the clusterer, and clusters with each set.

    Parameters
    ----------
    X : array or DataFrame of shape (n_rows, n_features)
        The features, which are taken as they are.
    y : array of shape (n_rows,)
        The true classes.
    algorithm : class
        A clusterer of the k-means family.
    n_sets : int
        The number of sets to choose from.
    size : int
        The number of constraints in a set.
    kind : {"strict", "graded", "local"}
        The kind of coherence.
    n_rounds : int
        How many times the experiment is repeated.
    random_state : int, optional
        The seed of all that is drawn.

    Returns
    -------
    DataFrame
        The `mean` gain and its 95% `margin`, for each way to choose: by `rank_sets`, by either
        measure alone, and "hindsight", the set that turned out best.

    Examples
    --------
    >>> from activecc import load_dataset
    >>> from activecc.experiments import gain_from_choosing_sets
    >>> X, y = load_dataset("wine")
    >>> gain_from_choosing_sets(X, y, n_sets=5, n_rounds=3).round(1)
                      mean  margin
    top-ranked         0.5     2.8
    most informative   0.1     2.3
    most coherent      0.5     1.5
    hindsight          1.1     0.4
    """
    (X, y, k), rng = labelled(X, y), as_generator(random_state)
    rounds = []
    for _ in range(check_count(n_rounds, "n_rounds")):
        model = algorithm(k, init="random", n_init=1, random_state=draw_seed(rng))
        sets = [random_constraints(y, size, rng) for _ in range(check_count(n_sets, "n_sets"))]
        ranked = rank_sets(X, sets, model, kind=kind)
        rand = np.array(
            [rand_score(y, model.fit_predict(X, constraints=r.constraints)) for r in ranked]
        )
        gains = 100 * (rand - rand.mean())
        rounds.append(
            {
                "top-ranked": gains[0],
                "most informative": _at_highest([r.informativeness for r in ranked], gains),
                "most coherent": _at_highest([r.coherence for r in ranked], gains),
                "hindsight": gains.max(),
            }
        )
    return mean_and_margin(pd.DataFrame(rounds))


def _at_highest(measure: list[float], gains: Any) -> float:
    return float(gains[np.equal(measure, max(measure))].mean())
