"""`CommitteeClustering`, the default clusterer."""

from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np
from scipy import sparse

from activecc._arrays import Array, Matrix, Seed, check_features, check_n_clusters, whole_seed
from activecc.annotators.rates import check_error_rate, is_heeded
from activecc.annotators.votes import Votes
from activecc.annotators.weighing import team_rates
from activecc.cluster.base import Clusterer
from activecc.constraints import ConstraintSet
from activecc.constraints.checks import Pairs
from activecc.constraints.constraint_set import gather_constraints
from activecc.errors import ActiveCCWarning, InputError
from activecc.measures.dissimilarity import Metric
from activecc.measures.graphs import resolve_graph
from activecc.models.chance import warn_if_unrelated
from activecc.models.committee import CommitteeModel


class CommitteeClustering(Clusterer):
    """Learns the clusters' shapes, a metric and their number from pairwise constraints.

    It satisfies every constraint, unless they contradict each other or `error_rate` is above 0.
    Then it weighs each against the others, as it does those of an annotator who proves to guess
    beside a better one. docs/method.md has the method.

    Parameters
    ----------
    n_clusters : int, optional
        A strong hint. Constraints that prove it too low get more clusters, with a warning.
    metric : str or callable
        "euclidean", "cosine" (for embeddings), another of scipy's names, a function of two rows,
        or "precomputed" for a square matrix of distances.
    error_rate : float, optional
        The share of wrong constraints, if it is known. By default it is estimated.
    random_state : int, optional

    Attributes
    ----------
    labels_ : each row's cluster, from 0
    confidence_ : the chance that each row is placed right
    n_clusters_ : the number of clusters found

    Examples
    --------
    Five known labels of each species give the constraints.

    >>> from sklearn.metrics import adjusted_rand_score
    >>> from activecc import CommitteeClustering, ConstraintSet, load_dataset
    >>> X, y = load_dataset("iris")
    >>> known = ConstraintSet.from_labels([c if n % 10 == 0 else None for n, c in enumerate(y)])
    >>> model = CommitteeClustering(random_state=0).fit(X, constraints=known)
    >>> model.n_clusters_, round(adjusted_rand_score(y, model.labels_), 1)
    (3, 0.9)
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        metric: Metric = "euclidean",
        error_rate: float | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.error_rate = error_rate
        self.random_state = random_state

    def fit(
        self,
        X: Matrix,
        y: Any = None,
        *,
        constraints: ConstraintSet | None = None,
        ml: Pairs | None = None,
        cl: Pairs | None = None,
    ) -> Self:
        """Cluster the rows of `X` under `constraints`, or `ml` and `cl`. `y` is ignored."""
        X, metric = resolve_graph(X, self.metric)
        features = check_features(X)
        n_rows = features.shape[0]
        k = None if self.n_clusters is None else check_n_clusters(self.n_clusters, n_rows)
        given = gather_constraints(n_rows, constraints, ml, cl)
        rate, seed = check_error_rate(self.error_rate), whole_seed(self.random_state)
        model = CommitteeModel.start(
            features, n_clusters=k, metric=metric, error_rate=rate, seed=seed
        )
        warn_if_unrelated(model, votes := Votes(given))
        model = model.updated(votes, imported=True)
        # Constraints that may be wrong are weighed, as the model has done, and none is forced.
        is_sound = not rate and not given.closure_graph.conflicting
        enforced = given if is_sound else given[:0]
        if is_sound and rate is None and len(votes.names) > 1:
            enforced = votes.by(is_heeded(team_rates(votes, model.left_out_odds()))).constraints
        partition = model.partition(enforced)
        ids, self.confidence_ = partition.place()
        self.labels_ = np.searchsorted(partition.ids, ids)
        self._predictor, self.n_clusters_ = partition.predictor(), len(partition.ids)
        self._remember_columns(X)
        if k is not None and self.n_clusters_ > k:
            warnings.warn(too_few_clusters(k, self.n_clusters_), ActiveCCWarning, stacklevel=2)
        return self

    def predict(self, X: Matrix) -> Array:
        """The likeliest cluster of each new row."""
        features = self._check_new(X)
        return self._predictor.apply(features, None, lambda chances: chances.argmax(axis=1))

    def predict_proba(self, X: Matrix) -> Array:
        """Each new row's probability for each cluster. Unlike `predict`, it needs dense rows."""
        # scikit-learn's checks hold a predict_proba that takes sparse rows to a classifier's rules.
        if sparse.issparse(X):
            raise InputError("predict_proba takes no sparse rows. Pass X.toarray(), in blocks.")
        features = self._check_new(X)
        return self._predictor.probabilities(features)


def too_few_clusters(given: int, found: int) -> str:
    return (
        f"The answers need more than the {given} cluster{'s' * (given != 1)} asked for. "
        f"They are kept, and there are {found} clusters."
    )
