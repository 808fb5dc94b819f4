"""`prune`: decide which constraints to drop."""

from __future__ import annotations

from numbers import Real

import numpy as np

from activecc._arrays import (
    Array,
    Matrix,
    Seed,
    check_count,
    check_features,
    check_n_clusters,
    whole_seed,
)
from activecc.annotators.rates import check_error_rate
from activecc.annotators.votes import Votes
from activecc.constraints import ConstraintSet
from activecc.constraints.checks import Pairs, check_pairs
from activecc.constraints.consistent import sift, without_conflicts
from activecc.constraints.constraint_set import gather_constraints
from activecc.errors import InputError
from activecc.measures.dissimilarity import Metric
from activecc.measures.graphs import resolve_graph
from activecc.models.chance import warn_if_unrelated
from activecc.models.committee import CommitteeModel
from activecc.models.protocol import Model, Partition
from activecc.pruning.feasible import satisfiable_part
from activecc.pruning.judging import judge
from activecc.pruning.result import PruneResult

_UNINFORMATIVE = 0.25  # the worth of a constraint that the unconstrained clustering meets anyway
_DISTRUST = 4  # the power of 1 − suspicion in that worth: a doubtful constraint is worth little


def prune(
    X: Matrix,
    constraints: ConstraintSet,
    *,
    n_clusters: int | None = None,
    keep: int | None = None,
    threshold: float | None = None,
    protect: ConstraintSet | Pairs | None = None,
    error_rate: float | None = None,
    metric: Metric = "euclidean",
    random_state: Seed = None,
) -> PruneResult:
    """Rank constraints by suspicion, and drop the likely wrong ones. What is kept has no conflict.

    Parameters
    ----------
    X : array, DataFrame, sparse matrix or networkx graph
    constraints : ConstraintSet
    n_clusters : int, optional
        Also make the kept set satisfiable with this many clusters.
    keep : int, optional
        Keep this many, the most informative and coherent. No kept one follows from the others,
        so there may be fewer.
    threshold : float, optional
        Drop every constraint with a higher suspicion. By default it is 0.4, and holds only
        once a contradiction or clear evidence shows that the set has mistakes.
    protect : ConstraintSet or pairs, optional
        Constraints of the set that are never dropped.
    error_rate : float, optional
        The share of wrong answers, in place of the estimates. With 0 only conflicts are resolved.
    metric : str or callable
        As for `CommitteeClustering`.
    random_state : int, optional

    Returns
    -------
    PruneResult

    Examples
    --------
    Rows 0 to 49 of iris are one species. One cannot-link among them is a mistake.

    >>> from activecc import ConstraintSet, load_dataset, prune
    >>> X, _ = load_dataset("iris")
    >>> said = ConstraintSet(ml=[(0, 1), (1, 2), (60, 61)], cl=[(0, 2), (0, 60)])
    >>> prune(X, said, random_state=0).dropped.cl
    [(0, 2)]
    """
    X, metric = resolve_graph(X, metric)
    X = check_features(X)
    given = gather_constraints(X.shape[0], constraints)
    k = None if n_clusters is None else check_n_clusters(n_clusters, X.shape[0])
    rate, seed = check_error_rate(error_rate), whole_seed(random_state)
    unconstrained = CommitteeModel.start(X, n_clusters=k, metric=metric, error_rate=rate, seed=seed)
    result = prune_with(unconstrained, given, rate, k, keep, threshold, protect)
    warn_if_unrelated(unconstrained, Votes(given))
    return result


def prune_with(
    unconstrained: Model,
    given: ConstraintSet,
    rate: float | None,
    k: int | None = None,
    keep: int | None = None,
    threshold: float | None = None,
    protect: ConstraintSet | Pairs | None = None,
) -> PruneResult:
    """As `prune`, by any model that has no answers yet."""
    protected = _protected(given, protect)
    if keep is not None and check_count(keep, "keep", least=0) < protected.sum():
        raise InputError(f"keep={keep} is below the {protected.sum()} protected constraints.")
    if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise InputError(f"threshold must be between 0 and 1, not {threshold!r}.")
    votes = Votes(given, protected)
    model = unconstrained.updated(votes, imported=True)
    judged = judge(model, votes, rate, threshold)
    if not len(given):
        return judged
    suspicion, trusted = judged.suspicion, ~judged.is_dropped
    kept = trusted.copy()
    if keep is not None and threshold is None:  # the doubtful ones make up the number
        doubt = np.where(trusted, -1, suspicion)
        kept = without_conflicts(given, doubt, np.ones(len(given), bool))
    kinds: dict[int, str] = {}

    def drop(still: Array, kind: str) -> None:
        kinds.update(dict.fromkeys(np.flatnonzero(kept & ~still & trusted).tolist(), kind))
        kept[~still] = False

    if k is not None:
        likeliest = model.partition(given[:0])
        drop(satisfiable_part(likeliest, given, kept, 1 - suspicion, protected, k), "infeasible")
    if keep is not None:
        worth = (
            _worth(unconstrained.partition(given[:0]), given, suspicion) + trusted + 2 * protected
        )
        order = np.flatnonzero(kept)[np.argsort(-worth[kept], kind="stable")]
        links_first = order[np.argsort(~given.must_link[order], kind="stable")]
        drop(~sift(given.pairs, given.must_link, links_first)[1] | protected, "redundant")
        drop(np.isin(np.arange(len(given)), order[kept[order]][:keep]), "surplus")
    return PruneResult(votes, suspicion, kept, judged.rates, model, kinds)


def _protected(given: ConstraintSet, protect: ConstraintSet | Pairs | None) -> Array:
    if protect is None:
        return np.zeros(len(given), bool)
    if isinstance(protect, ConstraintSet):
        wanted = {(c.i, c.j, c.must_link) for c in protect}
    else:
        wanted = {(i, j, s) for i, j in check_pairs(protect).tolist() for s in (True, False)}
    mask = np.array([(c.i, c.j, c.must_link) in wanted for c in given], dtype=bool)
    if missing := {key[:2] for key in wanted} - {(c.i, c.j) for c in given[mask]}:
        raise InputError(f"The protected constraint on {min(missing)} is not in the set.")
    given[mask].require_consistent()
    return mask


def _worth(unconstrained: Partition, given: ConstraintSet, suspicion: Array) -> Array:
    """Informativeness times coherence, between 0 and 1."""
    labels = unconstrained.place(given.pairs.ravel())[0].reshape(-1, 2)
    informative = np.equal(*labels.T) != given.must_link
    return np.where(informative, 1, _UNINFORMATIVE) * (1 - suspicion) ** _DISTRUST
