"""Reading the measures: against random sets of the same size, and against other sets."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import rankdata

from activecc._arrays import Array, Matrix, Seed, as_generator, check_count
from activecc.constraints import ConstraintSet
from activecc.constraints.constraint_set import gather_constraints
from activecc.errors import InputError
from activecc.measures.agreement import set_coherence
from activecc.measures.dissimilarity import Dissimilarity, Metric
from activecc.measures.information import informativeness, unconstrained_labels


@dataclass(frozen=True)
class RandomBaseline:
    """The measures' mean and standard deviation over random sets."""

    informativeness: float
    informativeness_sd: float
    coherence: float
    coherence_sd: float


@dataclass(frozen=True)
class RankedSet:
    """One set's measures. `name` is its key or position; `score` its mean rank, from 0 to 1."""

    name: Hashable
    constraints: ConstraintSet
    informativeness: float
    coherence: float
    coherence_error: float
    score: float


def rank_sets(
    X: Matrix,
    sets: Iterable[ConstraintSet] | Mapping[Any, ConstraintSet],
    clusterer: Any,
    *,
    kind: str = "graded",
    metric: Metric = "euclidean",
    random_state: Seed = 0,
) -> list[RankedSet]:
    """Order constraint sets by informativeness and coherence, best first, as the paper advises.

    The two measures count alike, by the mean of a set's two ranks. Of two sets that tie, the more
    coherent comes first, since false constraints are informative too.

    Parameters
    ----------
    X : features
    sets : constraint sets, in a list or by name
    clusterer : a clusterer or labels, as for `informativeness`
    kind, metric, random_state : as for `coherence`
    """
    if isinstance(sets, ConstraintSet):
        raise InputError("Give the sets to rank in a list, or in a dict by name.")
    distance, rng = Dissimilarity(X, metric), as_generator(random_state)
    named = dict(sets) if isinstance(sets, Mapping) else dict(enumerate(sets))
    checked = [gather_constraints(distance.n_rows, one) for one in named.values()]
    labels = unconstrained_labels(X, clusterer)
    informative = [informativeness(X, one, labels) for one in checked]
    coherent = [set_coherence(distance, one, kind, rng) for one in checked]
    ranks = rankdata(informative) + rankdata([estimate.value for estimate in coherent])
    ranked = [
        RankedSet(name, checked[n], informative[n], *coherent[n], float(ranks[n] / 2 / len(ranks)))
        for n, name in enumerate(named)
    ]
    return sorted(ranked, key=lambda one: (-one.score, -one.coherence))


def random_baseline(
    X: Matrix,
    constraints: ConstraintSet,
    clusterer: Any,
    *,
    kind: str = "graded",
    metric: Metric = "euclidean",
    truth: Any = None,
    n_sets: int | None = None,
    random_state: Seed = 0,
) -> RandomBaseline:
    """The measures of random sets of the same size, against which to read a set's own.

    Parameters
    ----------
    X, constraints, clusterer : as for `informativeness`
    kind, metric : as for `coherence`
    truth : one label for each row, optional
        Answers the random pairs. Without it they get the set's own numbers of must-links and
        cannot-links blindly, which shows what a set without any knowledge scores.
    n_sets : int, optional
        By default 20, and down to 3 for thousands of constraints, where sets hardly differ.
    random_state : int
    """
    distance, rng = Dissimilarity(X, metric), as_generator(random_state)
    constraints = gather_constraints(distance.n_rows, constraints)
    if n_sets is None:
        n_sets = int(np.clip(10_000 // max(1, len(constraints)), 3, 20))
    labels = unconstrained_labels(X, clusterer)
    classes = None if truth is None else unconstrained_labels(X, truth)
    measures = []
    for _ in range(check_count(n_sets, "n_sets", least=2)):
        pairs = random_pairs(distance.n_rows, len(constraints), rng)
        same = constraints.must_link if classes is None else np.equal(*classes[pairs.T])
        drawn = ConstraintSet.from_pairs(pairs, same)
        coherent = set_coherence(distance, drawn, kind, rng).value
        measures.append((informativeness(X, drawn, labels), coherent))
    mean, sd = np.mean(measures, axis=0).tolist(), np.std(measures, axis=0, ddof=1).tolist()
    return RandomBaseline(mean[0], sd[0], mean[1], sd[1])


def random_pairs(n_rows: int, count: int, rng: np.random.Generator) -> Array:
    """Pairs drawn uniformly, and none twice unless there are too few."""
    total = n_rows * (n_rows - 1) // 2
    codes = rng.choice(total, count, replace=count > total)
    high = ((1 + np.sqrt(1 + 8 * codes)) // 2).astype(np.int64)
    return np.column_stack([codes - high * (high - 1) // 2, high])
