"""Reading the measures: against random sets of the same size, and against other sets."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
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
    """What `random_baseline` returns.

    Attributes
    ----------
    informativeness, coherence : float
        The means over the random sets.
    informativeness_sd, coherence_sd : float
        The standard deviations over them.

    Examples
    --------
    The labels equal the truth here, so no random true constraint tells them anything.

    >>> from activecc import ConstraintSet
    >>> from activecc.measures import random_baseline
    >>> X, y = [[0], [1], [9], [10]], [0, 0, 1, 1]
    >>> chance = random_baseline(X, ConstraintSet(ml=[(0, 1)], cl=[(1, 2)]), y, truth=y)
    >>> chance.informativeness, chance.informativeness_sd
    (0.0, 0.0)
    """

    informativeness: float
    informativeness_sd: float
    coherence: float
    coherence_sd: float


@dataclass(frozen=True)
class RankedSet:
    """One entry of the list that `rank_sets` returns.

    Attributes
    ----------
    name : hashable
        The set's key in the dict, or its position in the list.
    constraints : ConstraintSet
        The set itself.
    informativeness, coherence : float
        Its two measures.
    coherence_error : float
        The standard error of its coherence, which is 0 unless the set was sampled.
    score : float
        The mean of its two ranks, divided by the number of sets. The best possible is 1.

    Examples
    --------
    >>> from activecc import ConstraintSet, rank_sets
    >>> sets = [ConstraintSet(ml=[(0, 1)]), ConstraintSet(ml=[(1, 2)])]
    >>> best, other = rank_sets([[0], [1], [9]], sets, [0, 0, 1])
    >>> best.name, best.informativeness, best.score
    (1, 1.0, 0.875)
    """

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
    """Order constraint sets by informativeness and coherence, the best first.

    The two measures count alike, by the mean of a set's two ranks. Of two sets that tie, the more
    coherent comes first, since false constraints are informative too.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
        The features.
    sets : list or dict of ConstraintSet
        The sets to rank. The keys of a dict name them.
    clusterer : estimator, or array of shape (n_rows,)
        As for `informativeness`.
    kind, metric, random_state
        As for `coherence`.

    Returns
    -------
    list of RankedSet
        An entry for each set, the best first.

    Examples
    --------
    K-means splits these four corners into left and right. One set only repeats that.

    >>> from activecc import ConstraintSet, PCKMeans, rank_sets
    >>> X = [[0, 0], [4, 0], [0, 1], [4, 1]]
    >>> sets = {
    ...     "left and right": ConstraintSet(ml=[(0, 2)], cl=[(0, 1)]),
    ...     "top and bottom": ConstraintSet(ml=[(0, 1)], cl=[(0, 2)]),
    ... }
    >>> for one in rank_sets(X, sets, PCKMeans(2, random_state=0)):
    ...     print(one.name, one.informativeness, one.coherence)
    top and bottom 1.0 1.0
    left and right 0.0 1.0
    """
    if isinstance(sets, ConstraintSet):
        raise InputError("Give the sets to rank in a list, or in a dict by name.")
    distance, rng = Dissimilarity(X, metric), as_generator(random_state)
    named = dict(sets) if isinstance(sets, Mapping) else dict(enumerate(sets))
    checked = [gather_constraints(distance.n_rows, one) for one in named.values()]
    labels = unconstrained_labels(X, clusterer)
    informative = [informativeness(X, one, labels) for one in checked]
    coherent = [set_coherence(distance, one, kind, rng) for one in checked]
    return best_first(dict(zip(named, checked, strict=True)), informative, coherent)


def best_first(
    sets: Mapping[Any, ConstraintSet],
    informative: Sequence[float],
    coherent: Sequence[tuple[float, float]],
) -> list[RankedSet]:
    """From each set's informativeness, and its coherence with the error of that."""
    ranks = rankdata(informative) + rankdata([value for value, _ in coherent])
    ranked = [
        RankedSet(name, one, informative[n], *coherent[n], float(ranks[n] / 2 / len(ranks)))
        for n, (name, one) in enumerate(sets.items())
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
    """Measure random sets of the same size as a given one, against which to read its own figures.

    Parameters
    ----------
    X, constraints, clusterer
        As for `informativeness`.
    kind, metric
        As for `coherence`.
    truth : array of shape (n_rows,), optional
        The true classes, which then answer the random pairs. Without them, the pairs get the set's
        own numbers of must-links and cannot-links blindly, which shows what a set without any
        knowledge scores.
    n_sets : int, optional
        The number of random sets. By default it is 20, and falls to 3 for thousands of
        constraints, where sets hardly differ.
    random_state : int
        The seed of the random sets.

    Returns
    -------
    RandomBaseline
        The mean and the standard deviation of each measure.

    Examples
    --------
    True constraints on iris are more coherent than blind ones.

    >>> from activecc import PCKMeans, coherence, load_dataset
    >>> from activecc.experiments import random_constraints
    >>> from activecc.measures import random_baseline
    >>> X, y = load_dataset("iris")
    >>> constraints = random_constraints(y, 50, random_state=0)
    >>> chance = random_baseline(X, constraints, PCKMeans(3, random_state=0))
    >>> round(coherence(X, constraints, "graded"), 2), round(chance.coherence, 2)
    (0.95, 0.61)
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
