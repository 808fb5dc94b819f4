"""What every clusterer of the package shares as a scikit-learn estimator."""

from __future__ import annotations

from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from activecc._arrays import Matrix, check_features
from activecc.errors import InputError


class Clusterer(ClusterMixin, BaseEstimator):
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
        return tags
