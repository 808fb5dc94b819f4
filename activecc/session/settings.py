"""A session's arguments, as a journal stores them."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from activecc._arrays import Matrix, check_n_clusters, whole_seed
from activecc.annotators.rates import check_error_rate
from activecc.cluster.committee import CommitteeClustering
from activecc.cluster.plugin import PlugIn
from activecc.cluster.registry import clusterer_class
from activecc.errors import InputError
from activecc.measures.dissimilarity import Dissimilarity
from activecc.selection.baselines import BASELINES
from activecc.selection.strategies import make_strategy

_OWN = "object:"  # marks a user's own object, which a journal cannot hold


@dataclass(frozen=True)
class Settings:
    n_clusters: int | None = None
    clusterer: Any = None
    strategy: Any = "default"
    metric: Any = "euclidean"
    error_rate: float | None = None
    seed: Any = None
    askable: list[int] | None = None

    def checked(self, X: Matrix) -> Settings:
        """Valid settings, in which the default clusterer is None and its arguments are ours."""
        settings, model = self, self.clusterer
        if isinstance(model, str) and clusterer_class(model) is CommitteeClustering:
            settings = replace(self, clusterer=None)
        elif type(model) is CommitteeClustering:
            own = model.get_params() | {"seed": model.random_state}
            settings = replace(self._filled_from(own), clusterer=None)
        make_strategy(settings.strategy)
        if isinstance(settings.clusterer, str):
            clusterer_class(settings.clusterer)
        elif settings.clusterer is not None:
            PlugIn(settings.clusterer, 0)
        two = np.arange(min(2, X.shape[0]))
        Dissimilarity(X if settings.metric == "precomputed" else X[two], settings.metric).between(
            two, two
        )
        k = settings.n_clusters
        return replace(
            settings,
            n_clusters=None if k is None else check_n_clusters(k, X.shape[0]),
            error_rate=check_error_rate(settings.error_rate),
            seed=None if settings.seed is None else whole_seed(settings.seed),
        )

    def check_for_duplicates(self) -> None:
        defaults = {f.name: f.default for f in fields(self)}
        names = {"n_clusters": "number of clusters", "clusterer": "clusterer", "metric": "metric"}
        for name, words in names.items():
            if not _is_default(getattr(self, name), defaults[name]):
                raise InputError(f"Finding duplicates takes no {words}. Leave that option out.")
        if isinstance(self.strategy, str) and self.strategy.lower() in BASELINES:
            raise InputError(f"The strategy {self.strategy!r} cannot find duplicates.")

    def seeded(self) -> Settings:
        return self if self.seed is not None else replace(self, seed=whole_seed(None))

    def for_model(self) -> dict[str, Any]:
        shared = {
            name: getattr(self, name) for name in ("n_clusters", "metric", "error_rate", "seed")
        }
        return shared | {"askable": None if self.askable is None else np.array(self.askable)}

    def stored(self) -> dict[str, Any]:
        return {
            name: value
            if value is None or isinstance(value, str | int | float | list)
            else _name(value)
            for name, value in vars(self).items()
            if (name, value) != ("askable", None)
        }

    def resumed(self, stored: dict[str, Any]) -> Settings:
        """Arguments left at their defaults take the stored values."""
        settings = self._filled_from(stored)
        for name, value in vars(settings).items():
            if isinstance(value, str) and value.startswith(_OWN):
                raise InputError(
                    f"The journal was written with a {name} of your own "
                    f"({value.removeprefix(_OWN)}). Pass it again as {name}=."
                )
        return settings

    def _filled_from(self, values: dict[str, Any]) -> Settings:
        unset = [f.name for f in fields(self) if _is_default(getattr(self, f.name), f.default)]
        return replace(self, **{name: values[name] for name in unset if name in values})


def _is_default(value: Any, default: Any) -> bool:
    return value is default or (isinstance(value, str) and value == default)


def _name(value: Any) -> str:
    return _OWN + getattr(value, "__name__", type(value).__name__)
