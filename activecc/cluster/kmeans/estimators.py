"""`COPKMeans` and `PCKMeans`, and what all four estimators share."""

from __future__ import annotations

from numbers import Real
from typing import Any, Self

import numpy as np

from activecc._arrays import (
    Array,
    Matrix,
    Seed,
    as_generator,
    check_count,
    check_features,
    check_n_clusters,
)
from activecc._limits import check_limit
from activecc.cluster.base import Clusterer
from activecc.cluster.kmeans.loop import alternate
from activecc.cluster.kmeans.objectives import Objective, pckm_prices
from activecc.cluster.kmeans.rows import Moments, Rows
from activecc.cluster.kmeans.rules import HardRule, Rule, SoftRule
from activecc.cluster.kmeans.separation import largest_separation
from activecc.cluster.kmeans.starts import first_centres
from activecc.constraints import ConstraintSet
from activecc.constraints.checks import Pairs
from activecc.constraints.constraint_set import gather_constraints
from activecc.errors import InputError

MAX_TABLE_CELLS = 100_000_000


class ConstrainedKMeans(Clusterer):
    """The alternating loop as an estimator. A subclass supplies the rule and the objective."""

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _plug_in(
        self, rows: Rows, moments: Moments, constraints: ConstraintSet
    ) -> tuple[Rule, Objective]:
        raise NotImplementedError

    def fit(
        self,
        X: Matrix,
        y: Any = None,
        *,
        constraints: ConstraintSet | None = None,
        ml: Pairs | None = None,
        cl: Pairs | None = None,
    ) -> Self:
        """Cluster the rows of `X`, and return the estimator.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
            The features.
        y : ignored
            It is never used, so that a pipeline cannot leak the truth.
        constraints : ConstraintSet, optional
            What is known of pairs of rows.
        ml, cl : pairs of row positions, optional
            Must-links and cannot-links, in place of `constraints` or beside them.
        """
        features = check_features(X)
        k = check_n_clusters(self.n_clusters, features.shape[0])
        given = gather_constraints(features.shape[0], constraints, ml, cl)
        max_iter, tol = check_count(self.max_iter, "max_iter"), check_amount(self.tol, "tol")
        cure = "Ask for fewer clusters."
        check_limit(k * len(given), MAX_TABLE_CELLS, "constraints times clusters", cure)
        check_limit(k * features.shape[1], MAX_TABLE_CELLS, "columns times clusters", cure)
        rows, rng = Rows(features, k), as_generator(self.random_state)
        with rows.threads():
            moments = Moments(rows)
            rule, objective = self._plug_in(rows, moments, given)
            starts = (first_centres(init, rows, moments, given, k, rng) for init in self._inits())
            runs = (alternate(rows, moments, c, rule, objective, max_iter, tol) for c in starts)
            best = min(runs, key=lambda run: run.history[-1])
        self._remember_columns(X)
        self.labels_ = best.labels
        self.cluster_centers_ = (best.centres + rows.origin).astype(features.dtype)
        self.inertia_, self.n_iter_ = best.inertia, len(best.history)
        self.objective_, self.objective_history_ = best.history[-1], np.array(best.history)
        self._geometry = best.geometry
        return self

    def _inits(self) -> list[Any]:
        name = self.init if isinstance(self.init, str) else None
        auto = 10 if name == "random" or callable(self.init) else 1
        count = auto if self.n_init == "auto" else check_count(self.n_init, "n_init")
        if name == "groups":  # a second start from the same groups would end the same
            return [name] + ["k-means++"] * (count - 1)
        return [self.init] * (count if name or callable(self.init) else 1)

    def predict(self, X: Matrix) -> Array:
        """Return the nearest cluster of each row. Constraints bind only the rows of `fit`."""
        rows = Rows(self._check_new(X), len(self.cluster_centers_))
        centres = self.cluster_centers_.astype(float) - rows.origin
        score = self._geometry.scorer(centres, rows.X.dtype)
        with rows.threads():
            nearest = rows.map(lambda part: score(rows.take(part)).argmin(axis=0), rows.parts())
            return np.concatenate(list(nearest))


class COPKMeans(ConstrainedKMeans):
    """K-means that satisfies every constraint, or raises an error.

    It minimises the squared error over the partitions that satisfy all constraints and leave no
    cluster empty. The weights of the constraints are not used.

    Parameters
    ----------
    n_clusters : int
        The number of clusters.
    init : "k-means++", "random", "groups", array of shape (n_clusters, n_features) or callable
        The first centres. "groups" takes the means of must-link groups that are large and far
        apart. The other forms work as for scikit-learn's `KMeans`.
    n_init : int or "auto"
        The number of starts, of which the lowest objective wins. "auto" is 10 for "random" and for
        a callable, and else 1. With "groups", the starts after the first are by k-means++.
    max_iter : int
        The most iterations of one start.
    tol : float
        A run ends when the centres' squared movement is below this share of the mean variance.
    random_state : int, optional
        The seed of the starts.

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        The cluster of each row.
    cluster_centers_ : array of shape (n_clusters, n_features)
        The centres.
    inertia_ : float
        The sum of the squared Euclidean distances from the rows to their centres.
    n_iter_ : int
        The number of iterations of the best start.
    objective_ : float
        The objective at the end.
    objective_history_ : array of shape (n_iter_,)
        The objective after each iteration.

    Raises
    ------
    ConflictError
        From `fit`, if the constraints contradict each other.
    InfeasibleError
        From `fit`, if it proves that `n_clusters` cannot satisfy them.
    GaveUpError
        From `fit`, if its search ends with neither a solution nor a proof.

    References
    ----------
    Wagstaff, Cardie, Rogers and Schrödl (2001). Constrained K-means Clustering with Background
    Knowledge.

    Examples
    --------
    Row 2 lies nearer to the first two rows, but a must-link ties it to the last.

    >>> from activecc import COPKMeans
    >>> X = [[0], [1], [4], [9], [10]]
    >>> COPKMeans(2, init=[[0], [10]]).fit(X).labels_.tolist()
    [0, 0, 0, 1, 1]
    >>> COPKMeans(2, init=[[0], [10]]).fit(X, ml=[(2, 4)]).labels_.tolist()
    [0, 0, 1, 1, 1]
    """

    def _plug_in(
        self, rows: Rows, moments: Moments, constraints: ConstraintSet
    ) -> tuple[Rule, Objective]:
        rule = HardRule(constraints, self.n_clusters, rows.n)
        return rule, Objective(ConstraintSet(), np.empty((0, 1)))


class PCKMeans(ConstrainedKMeans):
    """K-means that pays a penalty for each constraint that it violates.

    The constraints may contradict each other.

    Parameters
    ----------
    n_clusters : int
        The number of clusters.
    penalty : "distance" or float
        A number is the cost of any violated pair. "distance" gives the PCKM objective: from each
        of its ends, a split must-link costs ‖x − x′‖² and a joined cannot-link F² − ‖x − x′‖²,
        where F is the largest distance between two rows. A constraint's weight multiplies its cost.
    init, n_init, max_iter, tol, random_state
        As for `COPKMeans`.

    Attributes
    ----------
    labels_, cluster_centers_, inertia_, n_iter_, objective_, objective_history_
        As for `COPKMeans`.
    max_separation_ : float or None
        F, or None where no penalty needs it.
    max_separation_is_exact_ : bool
        Whether `max_separation_` is F itself, as it is on up to 5,000 rows of up to 6,700 columns.
        If not, it lies between F and 2F.

    References
    ----------
    Basu, Banerjee and Mooney (2004). Active Semi-Supervision for Pairwise Constrained Clustering.

    Examples
    --------
    A must-link that goes against the data is met only if breaking it costs enough.

    >>> from activecc import PCKMeans
    >>> X = [[0], [1], [4], [9], [10]]
    >>> PCKMeans(2, penalty=1, init=[[0], [10]]).fit(X, ml=[(2, 4)]).labels_.tolist()
    [0, 0, 0, 1, 1]
    >>> PCKMeans(2, penalty=50, init=[[0], [10]]).fit(X, ml=[(2, 4)]).labels_.tolist()
    [0, 0, 1, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        penalty: str | float = "distance",
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            n_clusters,
            init=init,
            n_init=n_init,
            max_iter=max_iter,
            tol=tol,
            random_state=random_state,
        )
        self.penalty = penalty

    def _plug_in(
        self, rows: Rows, moments: Moments, constraints: ConstraintSet
    ) -> tuple[Rule, Objective]:
        separation, exact = None, True
        if self.penalty == "distance":
            if not constraints.must_link.all():
                separation, exact = largest_separation(rows, moments)
            prices = pckm_prices(rows, constraints, separation or 0)
        else:
            penalty = check_amount(self.penalty, "penalty, unless it is 'distance',")
            prices = penalty * constraints.weights[:, None]
        self.max_separation_, self.max_separation_is_exact_ = separation, exact
        return SoftRule(constraints), Objective(constraints, prices)


def check_amount(value: Any, name: str, least: float = 0) -> float:
    if not isinstance(value, Real) or not least <= float(value) < np.inf:
        raise InputError(f"{name} must be a finite number of at least {least:g}, not {value!r}.")
    return float(value)
