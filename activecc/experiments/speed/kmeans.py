"""The k-means family's time beside scikit-learn's `KMeans` and beside a peer package."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.preprocessing import minmax_scale

from activecc.cluster import COPKMeans, MPCKMeans, PCKMeans
from activecc.experiments.sampling import random_constraints
from activecc.experiments.tables import read_labelled

# Blobs that lie apart let distance bounds skip most rows; overlapping ones are the hard case.
SPREADS = {"blobs": 1.0, "overlapping": 15.0}


@dataclass(frozen=True)
class Timing:
    """Our seconds and the reference's, for the same work."""

    clusterer: str
    data: str
    seconds: float
    reference_seconds: float

    @property
    def ratio(self) -> float:
        return self.seconds / self.reference_seconds


def time_per_iteration(
    n_rows: int = 200_000,
    n_columns: int = 32,
    k: int = 10,
    n_constraints: int = 2_000,
    repeats: int = 3,
    seed: int = 0,
) -> list[Timing]:
    """A whole fit's time over its iterations, against `KMeans` from the same random rows.

    The fits take turns, and the least of `repeats` times counts.
    """
    timings = []
    for data, spread in SPREADS.items():
        X, y = make_blobs(n_rows, n_columns, centers=k, cluster_std=spread, random_state=seed)
        constraints = random_constraints(y, n_constraints, seed)
        start = X[np.random.default_rng(seed).choice(n_rows, k, replace=False)]
        fits = {"KMeans": partial(KMeans(k, init=start, n_init=1).fit, X)}
        for kind in (COPKMeans, PCKMeans, MPCKMeans):
            fits[kind.__name__] = partial(kind(k, init=start).fit, X, constraints=constraints)
        least = dict.fromkeys(fits, np.inf)
        for _ in range(repeats):
            for name, fit in fits.items():
                seconds, model = _timed(fit)
                least[name] = min(least[name], seconds / model.n_iter_)
        reference = least.pop("KMeans")
        timings += [Timing(name, data, seconds, reference) for name, seconds in least.items()]
    return timings


def time_against_peer(
    table: Path | None = None, n_constraints: int = 200, repeats: int = 3, seed: int = 0
) -> Timing | None:
    """The median `PCKMeans` fit against that of active-semi-supervised-clustering, by default.

    `table` is a CSV file of numbers whose last column is the class. Without it the data is
    synthetic, of the shape of UCI's segment. Returns None if the package is not installed.
    """
    try:
        peer = importlib.import_module(
            "active_semi_clustering.semi_supervised.pairwise_constraints"
        )
    except ImportError:
        return None
    if table is None:
        X, y = make_blobs(2_310, 19, centers=7, cluster_std=8.0, random_state=seed)
        X = minmax_scale(X)
    else:
        X, y = read_labelled(table)
    k = int(y.max()) + 1
    ours, theirs = [], []
    for repeat in range(seed, seed + repeats):
        given = random_constraints(y, n_constraints, repeat)
        pairs: dict[str, Any] = {"ml": given.ml, "cl": given.cl}
        theirs.append(_timed(partial(peer.PCKMeans(k).fit, X, **pairs))[0])
        ours.append(_timed(partial(PCKMeans(k, random_state=repeat).fit, X, **pairs))[0])
    data = "synthetic" if table is None else Path(table).stem
    return Timing("PCKMeans", data, float(np.median(ours)), float(np.median(theirs)))


def _timed(fit: Callable[[], Any]) -> tuple[float, Any]:
    start = perf_counter()
    model = fit()
    return perf_counter() - start, model
