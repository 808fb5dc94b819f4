"""`MKMeans` and `MPCKMeans`: k-means that learns its metric."""

from __future__ import annotations

from typing import Any

from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, TransformerTags
from sklearn.utils.metaestimators import available_if

from activecc._arrays import Array, Matrix, Seed
from activecc._limits import check_limit
from activecc.cluster.kmeans.estimators import ConstrainedKMeans, check_amount
from activecc.cluster.kmeans.geometry import Diagonal, Full, Learned
from activecc.cluster.kmeans.objectives import LearningObjective, Objective
from activecc.cluster.kmeans.rows import Moments, Rows
from activecc.cluster.kmeans.rules import Rule, SoftRule
from activecc.constraints import ConstraintSet
from activecc.errors import InputError

MAX_METRIC_CELLS = 10_000_000
_FORMS: dict[str, type[Learned]] = {"diagonal": Diagonal, "full": Full}


class _Transformer(OneToOneFeatureMixin, TransformerMixin, ConstrainedKMeans):
    """Apart from its subclass, since `set_output` wraps `transform` and would hide a condition."""

    _geometry: Learned

    def transform(self, X: Matrix) -> Matrix:
        features = self._check_new(X)
        return self._geometry.transform(features)


def _has_one_metric(model: MetricKMeans) -> bool:
    return not model.per_cluster


class MetricKMeans(_Transformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """What `MKMeans` and `MPCKMeans` share: all but the rule."""

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        form: str = "diagonal",
        per_cluster: bool = False,
        penalty: float = 1.0,
        ridge: float = 1e-3,
        init: Any = "groups",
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
        self.form = form
        self.per_cluster = per_cluster
        self.penalty = penalty
        self.ridge = ridge

    def _objective(self, rows: Rows, moments: Moments, constraints: ConstraintSet) -> Objective:
        if self.form not in _FORMS:
            raise InputError(f"form must be 'diagonal' or 'full', not {self.form!r}.")
        n_metrics = self.n_clusters if self.per_cluster else 1
        if self.form == "full":
            cure = "Use form='diagonal', or reduce the columns."
            check_limit(n_metrics * rows.d**2, MAX_METRIC_CELLS, "entries of full metrics", cure)
        penalty = check_amount(self.penalty, "penalty")
        ridge = check_amount(self.ridge, "ridge", least=1e-8)
        return LearningObjective(
            rows, moments, constraints, _FORMS[self.form], n_metrics, penalty, ridge
        )

    @property
    def metric_(self) -> Array:
        """The learned A: its diagonal or all of it, and with `per_cluster` one for each cluster."""
        return self._geometry.matrices if self.per_cluster else self._geometry.matrices[0]

    @available_if(_has_one_metric)
    def transform(self, X: Matrix) -> Matrix:
        """Map rows so that Euclidean distance between them is the learned distance."""
        return super().transform(X)

    @available_if(_has_one_metric)
    def fit_transform(self, X: Matrix, y: Any = None, **constraints: Any) -> Matrix:
        """Fit to `X` under the constraints, which are given as for `fit`, and transform it."""
        return self.fit(X, **constraints).transform(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=["float64", "float32"])
        return tags


class MPCKMeans(MetricKMeans):
    """K-means that pays for violated constraints and learns its metric.

    The first metric is Euclidean, so scale the columns unless their units mean something.

    Parameters
    ----------
    n_clusters : int
        The number of clusters.
    form : "diagonal" or "full"
        Whether to learn a weight for each column, or a whole Mahalanobis matrix.
    per_cluster : bool
        Whether each cluster gets a metric of its own. There is then no `transform`.
    penalty : float
        The paper's constraint weight w. A constraint's own weight multiplies it.
    ridge : float
        This share of each column's variance is added to its variance within a cluster, which keeps
        the metric finite.
    tol : float
        A run ends when an iteration changes the objective by less than this for each row.
    init, n_init, max_iter, random_state
        As for `COPKMeans`.

    Attributes
    ----------
    metric_ : array of shape (n_features,) or (n_features, n_features)
        The learned weights or matrix. With `per_cluster` it has a first axis for the clusters.
    labels_, cluster_centers_, inertia_, n_iter_, objective_, objective_history_
        As for `COPKMeans`.

    References
    ----------
    Bilenko, Basu and Mooney (2004). Integrating Constraints and Metric Learning in Semi-Supervised
    Clustering.

    Examples
    --------
    The second column varies more, but the constraints say that the first one counts.

    >>> from activecc import MPCKMeans
    >>> X = [[0.0, 0], [0.1, 2], [0.2, 4], [1.0, 0], [1.1, 2], [1.2, 4]]
    >>> model = MPCKMeans(2, random_state=0).fit(X, ml=[(0, 2), (3, 5)], cl=[(0, 3)])
    >>> model.labels_.tolist()
    [0, 0, 0, 1, 1, 1]
    >>> model.metric_.round(1).tolist()
    [144.4, 0.4]
    """

    def _plug_in(
        self, rows: Rows, moments: Moments, constraints: ConstraintSet
    ) -> tuple[Rule, Objective]:
        return SoftRule(constraints), self._objective(rows, moments, constraints)


class MKMeans(MetricKMeans):
    """K-means whose metric is learned from constraints.

    The parameters, attributes and objective are those of `MPCKMeans`. But each row goes to its
    nearest centre whatever the constraints say, so the objective can rise.

    References
    ----------
    Bilenko, Basu and Mooney (2004). Integrating Constraints and Metric Learning in Semi-Supervised
    Clustering.

    Examples
    --------
    In the learned metric, the first column decides where a new row goes.

    >>> from activecc import MKMeans
    >>> X = [[0.0, 0], [0.1, 2], [0.2, 4], [1.0, 0], [1.1, 2], [1.2, 4]]
    >>> model = MKMeans(2, random_state=0).fit(X, ml=[(0, 2), (3, 5)], cl=[(0, 3)])
    >>> model.labels_.tolist()
    [0, 0, 0, 1, 1, 1]
    >>> model.predict([[0.3, 9], [0.9, 9]]).tolist()
    [0, 1]
    """

    def _plug_in(
        self, rows: Rows, moments: Moments, constraints: ConstraintSet
    ) -> tuple[Rule, Objective]:
        return Rule(ConstraintSet()), self._objective(rows, moments, constraints)
