"""The data sets of a comparison, each with its metric."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.preprocessing import minmax_scale

from activecc._arrays import Array, Matrix, dense
from activecc._text import listing
from activecc.errors import ActiveCCWarning, InputError
from activecc.experiments.sampling import labelled
from activecc.features.bundled import load_dataset
from activecc.measures.dissimilarity import Dissimilarity, Metric
from activecc.measures.graphs import resolve_graph


@dataclass(frozen=True)
class LabelledData:
    """Rows to cluster and their classes. If `is_pairwise`, X's columns stand for the rows too."""

    X: Matrix
    y: Array
    metric: Metric
    is_pairwise: bool

    @property
    def metric_name(self) -> str:
        metric = self.metric
        return metric if isinstance(metric, str) else getattr(metric, "__name__", "function")

    def in_order(self, order: Array) -> tuple[Matrix, Array]:
        X = self.X[order]
        return X[:, order] if self.is_pairwise else X, self.y[order]


def gather_datasets(
    datasets: Any, metric: Metric | Mapping[str, Metric]
) -> dict[str, LabelledData]:
    """Checked data sets by name, from all the forms that `compare` takes."""
    if not isinstance(datasets, Mapping):
        names = [datasets] if isinstance(datasets, str) else list(datasets)
        if not all(isinstance(name, str) for name in names):
            raise InputError("Give your own data sets in a dict, as in {'mine': (X, y)}.")
        datasets = {name: name for name in names}
    if not datasets:
        raise InputError("There are no data sets to compare on. Name at least one.")
    metrics = metric if isinstance(metric, Mapping) else dict.fromkeys(datasets, metric)
    if strays := [str(name) for name in metrics if name not in datasets]:
        raise InputError(f"metric names what is not among the data sets: {listing(strays)}.")
    checked = {}
    for name, given in datasets.items():
        try:
            checked[str(name)] = _checked(name, given, metrics.get(name, "euclidean"))
        except InputError as error:
            raise type(error)(f"The data set {name!r}: {error}") from error
    return checked


def _checked(name: str, given: Any, metric: Metric) -> LabelledData:
    if isinstance(given, str):
        X, y = load_dataset(given)
        given = (X if given == "banking10" or metric == "cosine" else minmax_scale(X)), y
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise InputError("It must be a pair (X, y) or a bundled set's name.")
    X, metric = resolve_graph(given[0], metric)
    X, y, _ = labelled(X, given[1])
    # An unusable metric is refused now, and not in every cell.
    Dissimilarity(X, metric).paired(np.array([0]), np.array([len(y) - 1]))
    is_pairwise = metric == "precomputed" or _looks_pairwise(X)
    if is_pairwise and metric != "precomputed":
        warnings.warn(
            f"The data set {name!r} is a square matrix, and its rows are taken as features. "
            "If it holds distances, give the metric 'precomputed'.",
            ActiveCCWarning,
            stacklevel=4,
        )
    return LabelledData(X, y, metric, is_pairwise)


def _looks_pairwise(X: Matrix) -> bool:
    if X.shape[0] != X.shape[1]:
        return False
    corner = dense(X[:200, :200])
    return not X.diagonal().any() or np.allclose(corner, corner.T)
