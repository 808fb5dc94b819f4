"""The second and third open questions: coherence under any dissimilarity, and choosing by it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.metrics import rand_score, roc_auc_score
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler

from activecc._arrays import Matrix, Seed, as_generator, check_count, draw_seed
from activecc.cluster import COPKMeans
from activecc.constraints import ConstraintSet
from activecc.constraints.constraint_set import gather_constraints
from activecc.errors import InputError
from activecc.experiments.sampling import labelled, random_constraints
from activecc.experiments.scores import mean_and_margin
from activecc.measures.agreement import KINDS, set_coherence
from activecc.measures.dissimilarity import Dissimilarity

DISSIMILARITIES = ("euclidean", "cityblock", "chebyshev", "sqeuclidean", "cosine", "correlation")


def scalings() -> dict[str, Any]:
    return {
        "raw": "euclidean",
        "standard": StandardScaler(),
        "min-max": MinMaxScaler(),
        "whitened": PCA(0.9999, whiten=True),
        "unit length": Normalizer(),
    }


def rank_metrics(
    X: Matrix,
    constraints: ConstraintSet,
    candidates: Mapping[str, Any] | None = None,
    *,
    kind: str = "graded",
    random_state: Seed = 0,
) -> pd.Series:
    """Rank metrics or scalings by the coherence that the constraints have under each.

    Parameters
    ----------
    X : array or DataFrame of shape (n_rows, n_features)
        The features.
    constraints : ConstraintSet
        It must hold both must-links and cannot-links.
    candidates : dict by name, optional
        Each is a name of scipy's, a function of two rows, a square matrix of dissimilarities, or
        a scikit-learn transformer. By default: raw, standard, min-max, whitened and unit length.
    kind : {"strict", "graded", "local"}
        The kind of coherence.
    random_state : int, optional
        The seed of the sample that a large set is measured on.

    Returns
    -------
    Series
        The coherence by the candidate's name, the highest first.

    Examples
    --------
    >>> from activecc import load_dataset
    >>> from activecc.experiments import random_constraints, rank_metrics
    >>> X, y = load_dataset("wine")
    >>> rank_metrics(X, random_constraints(y, 40, random_state=0)).round(2)
    standard       0.84
    min-max        0.84
    whitened       0.80
    raw            0.79
    unit length    0.75
    Name: coherence, dtype: float64
    """
    distances = _distances(X, scalings() if candidates is None else candidates)
    constraints = gather_constraints(next(iter(distances.values())).n_rows, constraints)
    if len(set(constraints.must_link.tolist())) < 2:
        raise InputError("Ranking metrics needs both must-links and cannot-links. Add some.")
    values = _coherences(distances, constraints, kind, as_generator(random_state))
    return values.sort_values(ascending=False, kind="stable")


def gain_from_choosing_metrics(
    X: Matrix, y: Any, *, size: int = 25, n_rounds: int = 100, random_state: Seed = 0
) -> pd.DataFrame:
    """Measure how many Rand points `COPKMeans` gains in a chosen scaling over a random one.

    Each round draws a true set, and clusters with it under the five scalings of `rank_metrics`.

    Parameters
    ----------
    X : array or DataFrame of shape (n_rows, n_features)
        The features, which are taken as they are.
    y : array of shape (n_rows,)
        The true classes.
    size : int
        The number of constraints in a set.
    n_rounds : int
        How many times the experiment is repeated.
    random_state : int, optional
        The seed of all that is drawn.

    Returns
    -------
    DataFrame
        The `mean` gain and its 95% `margin`, for each way to choose: by each kind of coherence,
        always the same scaling, and in hindsight.

    Examples
    --------
    >>> from activecc import load_dataset
    >>> from activecc.experiments import gain_from_choosing_metrics
    >>> X, y = load_dataset("wine")
    >>> gains = gain_from_choosing_metrics(X, y, n_rounds=3)["mean"]
    >>> gains[["always raw", "by graded", "hindsight"]].round().tolist()
    [-9.0, 5.0, 14.0]
    """
    (X, y, k), rng = labelled(X, y), as_generator(random_state)
    distances, rounds = _distances(X, scalings()), []
    for _ in range(check_count(n_rounds, "n_rounds")):
        constraints = random_constraints(y, size, rng)
        model = COPKMeans(k, random_state=draw_seed(rng))
        labels = (model.fit_predict(d.X, constraints=constraints) for d in distances.values())
        gains = pd.Series([100 * rand_score(y, found) for found in labels], list(distances))
        gains -= gains.mean()
        chosen = {}
        for kind in KINDS:
            values = _coherences(distances, constraints, kind, rng)
            chosen[f"by {kind}"] = gains[values == values.max()].mean()
        rounds.append({**chosen, **gains.add_prefix("always "), "hindsight": gains.max()})
    return mean_and_margin(pd.DataFrame(rounds))


def coherence_by_dissimilarity(
    X: Matrix,
    y: Any,
    candidates: Mapping[str, Any] | None = None,
    *,
    size: int = 25,
    wrong: float = 0.2,
    n_rounds: int = 100,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """Measure whether coherence keeps its meaning under other dissimilarities, metric or not.

    Parameters
    ----------
    X : array or DataFrame of shape (n_rows, n_features)
        The features, which are taken as they are.
    y : array of shape (n_rows,)
        The true classes.
    candidates : dict by name, optional
        As for `rank_metrics`. By default six of scipy's dissimilarities.
    size : int
        The number of constraints in a set.
    wrong : float
        The share of false constraints in a spoiled set.
    n_rounds : int
        How many times the experiment is repeated.
    random_state : int, optional
        The seed of all that is drawn.

    Returns
    -------
    DataFrame
        For each candidate and each kind of coherence, the chance that a true set is more coherent
        than a spoiled one. Guessing gives 0.5.

    Examples
    --------
    >>> from activecc import load_dataset
    >>> from activecc.experiments import coherence_by_dissimilarity
    >>> X, y = load_dataset("wine")
    >>> candidates = {"L1": "cityblock", "angle": "cosine"}
    >>> coherence_by_dissimilarity(X, y, candidates, n_rounds=10).round(2)
           strict  graded  local
    L1       0.69    0.93   0.82
    angle    0.72    0.80   0.86
    """
    (X, y, _), rng = labelled(X, y), as_generator(random_state)
    if not 0 < wrong <= 1:
        raise InputError(f"wrong must be a share above 0 and at most 1, not {wrong}.")
    if candidates is None:
        candidates = {name: name for name in DISSIMILARITIES}
    true = [random_constraints(y, size, rng) for _ in range(check_count(n_rounds, "n_rounds"))]
    flipped = np.arange(size) < wrong * size
    spoiled = [ConstraintSet.from_pairs(one.pairs, one.must_link ^ flipped) for one in true]
    is_true = np.repeat([True, False], n_rounds)

    def separation(distance: Dissimilarity, kind: str) -> float:
        values = [set_coherence(distance, one, kind, rng).value for one in true + spoiled]
        return float(roc_auc_score(is_true, values))

    distances = _distances(X, candidates)
    rows = [[separation(distance, kind) for kind in KINDS] for distance in distances.values()]
    return pd.DataFrame(rows, list(distances), list(KINDS))


def _distances(X: Matrix, candidates: Mapping[str, Any]) -> dict[str, Dissimilarity]:
    if not isinstance(candidates, Mapping) or not candidates:
        raise InputError("Give the candidates in a dict by name, as in {'L1': 'cityblock'}.")
    distances = {}
    for name, candidate in candidates.items():
        if hasattr(candidate, "fit_transform"):
            distances[name] = Dissimilarity(clone(candidate).fit_transform(X))
        elif isinstance(candidate, str) or callable(candidate):
            distances[name] = Dissimilarity(X, candidate)
        else:
            distances[name] = Dissimilarity(candidate, "precomputed")
        if distances[name].n_rows != np.shape(X)[0]:
            raise InputError(f"The candidate {name!r} does not have a row for each row of X.")
    return distances


def _coherences(
    distances: dict[str, Dissimilarity],
    constraints: ConstraintSet,
    kind: str,
    rng: np.random.Generator,
) -> pd.Series:
    values = {name: set_coherence(d, constraints, kind, rng).value for name, d in distances.items()}
    return pd.Series(values, name="coherence")
