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
    """The constraints' coherence under each candidate metric or scaling, highest first.

    Parameters
    ----------
    X : features
    constraints : ConstraintSet
    candidates : dict by name, optional
        Each is a name of scipy's, a function of two rows, a square matrix of dissimilarities, or
        a scikit-learn transformer. By default: raw, standard, min-max, whitened and unit length.
    kind : as for `coherence`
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
    """The Rand points that `COPKMeans` gains in a chosen scaling over a random one, with margins.

    Each round draws a true set of `size` constraints. The result has a row for each way to choose:
    by each kind of coherence, always the same scaling, and in hindsight.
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
    """Does coherence keep its meaning under other dissimilarities, metric or not?

    For each of the `candidates` (see `rank_metrics`) and each kind: the chance that a true set is
    more coherent than one with the share `wrong` of false constraints. Guessing gives 0.5.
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
