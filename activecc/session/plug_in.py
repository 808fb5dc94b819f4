"""A plug-in clusterer's result in a session: under the model's ids, and with its confidence."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from activecc._arrays import Array, Matrix
from activecc.cluster.kmeans.estimators import ConstrainedKMeans
from activecc.cluster.plugin import PlugIn
from activecc.cluster.registry import make_clusterer
from activecc.constraints import ConstraintSet
from activecc.errors import InputError
from activecc.models.cluster_ids import carry_ids
from activecc.models.protocol import HasGeometry, Model, Partition
from activecc.session.groups import Groups
from activecc.session.settings import Settings


class SessionClusterer:
    """The `clusterer` of the settings, on the features that `model` has."""

    def __init__(self, settings: Settings, model: Model) -> None:
        if not isinstance(model, HasGeometry):
            raise InputError("A clusterer needs features, and this model has none.")
        self._settings, self._geometry, self.sample = settings, model, model.sample
        self._is_named = isinstance(clusterer := settings.clusterer, str)
        if self._is_named:
            clusterer = make_clusterer(clusterer, settings.n_clusters or 1)
        self._plug_in = PlugIn(clusterer, settings.seed)
        is_euclidean = settings.metric in ("euclidean", "l2")
        # Our k-means get another metric as coordinates. A user's own object gets X as it is.
        self.converts_rows = isinstance(clusterer, ConstrainedKMeans) and not is_euclidean

    @property
    def samples(self) -> bool:
        """Whether a fit on the sample alone is possible, and quicker."""
        n_rows = self._geometry.distance.n_rows
        return len(self.sample) < n_rows and self._settings.metric != "precomputed"

    def fit(
        self, rows: Array | None, kept: ConstraintSet, own: Callable[[], Partition], groups: Groups
    ) -> Any:
        """On some rows or all. Without a given k, a named clusterer takes the model's `own`."""
        if (k := self._settings.n_clusters) is not None:
            n_rows = self._geometry.distance.n_rows if rows is None else len(rows)
            k = min(max(1, k + groups.n_added, len(groups.keepers)), n_rows)
        elif self._is_named:
            k = len(own().ids)
        return self._plug_in.fit(
            self._features(rows), kept if rows is None else kept.subset(rows), k
        )

    def _features(self, rows: Array | None) -> Matrix:
        X = self._geometry.distance.X
        if self.converts_rows and self._settings.metric != "cosine":
            return self._geometry.embedded(np.arange(X.shape[0]) if rows is None else rows)
        X = X if rows is None else X[rows]
        return normalize(X) if self.converts_rows else X


class PlugInPartition:
    """The `clusterer`'s clusters under the `kept` answers. `own` gives the model's."""

    def __init__(
        self,
        clusterer: SessionClusterer,
        kept: ConstraintSet,
        own: Callable[[], Partition],
        groups: Groups,
    ) -> None:
        self._clusterer, self._kept, self._own, self._groups = clusterer, kept, own, groups

    @cached_property
    def _fitted(self) -> Any:
        return self._clusterer.fit(None, self._kept, self._own, self._groups)

    @cached_property
    def _row_ids(self) -> Array:
        classes, labels = np.unique(self._fitted.labels_, return_inverse=True)
        sample, groups = self._clusterer.sample, self._groups
        fixed = {int(labels[row]): cluster for cluster, row in reversed(groups.keepers.items())}
        previous, reserved = self._own().place(sample)[0], np.array(list(groups.reserved), np.intp)
        return carry_ids(labels[sample], len(classes), previous, fixed, reserved)[labels]

    @cached_property
    def ids(self) -> Array:
        return np.unique(self._row_ids)

    def place(self, rows: Array | None = None) -> tuple[Array, Array]:
        ids, own = self._row_ids if rows is None else self._row_ids[rows], self._own()
        ours, confidence = own.place(rows)
        rival = (1 - confidence) / max(1, len(own.ids) - 1)
        return ids, np.where(ours == ids, confidence, rival)

    def sample_labels(self, rows: Array) -> Array:
        """For rows of the sample. A fit on all for each question would make the wait grow."""
        clusterer = self._clusterer
        if not clusterer.samples:
            return np.asarray(self._fitted.labels_)[rows]
        return np.asarray(self._fitted_on_sample.labels_)[np.searchsorted(clusterer.sample, rows)]

    @cached_property
    def _fitted_on_sample(self) -> Any:
        return self._clusterer.fit(self._clusterer.sample, self._kept, self._own, self._groups)

    def predict(self, X: Matrix) -> Array | None:
        """The ids of new rows, if the clusterer can place them itself."""
        if self._clusterer.converts_rows or not hasattr(self._fitted, "predict"):
            return None
        classes, first = np.unique(self._fitted.labels_, return_index=True)
        found = np.searchsorted(classes, self._fitted.predict(X)).clip(max=len(classes) - 1)
        return self._row_ids[first][found]
