"""What every clusterer of the package shares as a scikit-learn estimator."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from activecc._arrays import Array, Matrix, blocks, check_features, dense
from activecc.constraints import ConstraintSet
from activecc.constraints.checks import Pairs
from activecc.constraints.constraint_set import gather_constraints
from activecc.errors import InputError


class Clusterer(ClusterMixin, BaseEstimator):
    def score(
        self,
        X: Matrix,
        y: Any = None,
        *,
        constraints: ConstraintSet | None = None,
        ml: Pairs | None = None,
        cl: Pairs | None = None,
    ) -> float:
        """Measure how well `predict(X)` meets constraints on the rows of `X`. Higher is better.

        The score is the mean of two weighted shares: that of the must-links which are met, and that
        of the cannot-links. So 1 is perfect. Chance gets about 0.5, and so does putting all rows in
        one cluster, or each in its own.

        Without constraints it is minus the squared error, as for `KMeans`, which favours many
        clusters. `y` is ignored.
        """
        labels = self.predict(X)
        if constraints is None and ml is None and cl is None:
            return -self._squared_error(check_features(X), labels)
        given = gather_constraints(len(labels), constraints, ml, cl)
        if not len(given):
            raise InputError("There are no constraints to score by. Hold out more rows.")
        is_met = np.equal(*labels[given.pairs.T]) == given.must_link
        kinds = [kind for kind in (given.must_link, ~given.must_link) if kind.any()]
        return float(np.mean([np.average(is_met[k], weights=given.weights[k]) for k in kinds]))

    def _squared_error(self, X: Matrix, labels: Array) -> float:
        if self._takes_distances():
            raise InputError("Distances have no squared error. Pass constraints to score by.")
        centres = getattr(self, "cluster_centers_", None)
        if centres is None:
            shares = 1 / np.bincount(labels)[labels]
            centres = dense(sparse.csr_array((shares, (labels, np.arange(len(labels))))) @ X)
        gaps = (dense(X[part]) - centres[labels[part]] for part in blocks(*X.shape))
        return float(sum(np.square(gap, dtype=float).sum() for gap in gaps))

    def _takes_distances(self) -> bool:
        return getattr(self, "metric", None) == "precomputed"

    def _remember_columns(self, X: Matrix) -> None:
        validate_data(self, X, skip_check_array=True)

    def _check_new(self, X: Matrix) -> Matrix:
        check_is_fitted(self, "labels_")
        features = check_features(X)
        try:
            validate_data(self, X, reset=False, skip_check_array=True)
        except ValueError as error:
            raise InputError(str(error)) from error
        return features

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self._takes_distances()
        return tags
