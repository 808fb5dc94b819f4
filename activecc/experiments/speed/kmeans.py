"""The k-means family's time beside scikit-learn's `KMeans` and beside a peer package."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.preprocessing import minmax_scale

from activecc._arrays import Array
from activecc.cluster import COPKMeans, MPCKMeans, PCKMeans
from activecc.experiments.benchmark_data import read_labelled
from activecc.experiments.sampling import random_constraints
from activecc.experiments.speed.measurement import CLUSTERS, COLUMNS, REPEATS, Measurement, timed

PEER = "active_semi_clustering.semi_supervised.pairwise_constraints"

# Blobs that lie apart let distance bounds skip most rows; overlapping ones are the hard case.
_SPREADS = {"blobs": 1.0, "overlapping": 15.0}
_PEER_CONSTRAINTS = 200


def time_per_iteration(n_rows: int, n_constraints: int) -> Iterator[Measurement]:
    """A whole fit's time over its iterations, against `KMeans` from the same random rows.

    The fits take turns, and the least of their times counts.
    """
    for data, spread in _SPREADS.items():
        X, y = make_blobs(n_rows, COLUMNS, centers=CLUSTERS, cluster_std=spread, random_state=0)
        constraints = random_constraints(y, n_constraints, 0)
        start = X[np.random.default_rng(0).choice(n_rows, CLUSTERS, replace=False)]
        fits = {"KMeans": partial(KMeans(CLUSTERS, init=start, n_init=1).fit, X)}
        for kind in (COPKMeans, PCKMeans, MPCKMeans):
            model = kind(CLUSTERS, init=start)
            fits[kind.__name__] = partial(model.fit, X, constraints=constraints)
        least = dict.fromkeys(fits, np.inf)
        for _ in range(REPEATS):
            for name, fit in fits.items():
                seconds, fitted = timed(fit)
                least[name] = min(least[name], seconds / fitted.n_iter_)
        reference = least.pop("KMeans")
        for name, seconds in least.items():
            yield Measurement(f"{name} iteration, {data} / KMeans", seconds, reference)


def time_against_peer(table: Path | None) -> Iterator[Measurement]:
    """The median `PCKMeans` fit against active-semi-supervised-clustering's, if that is installed.

    Without a `table` the data is synthetic, of the shape of UCI's segment.
    """
    try:
        with np.errstate():  # the peer's import makes each harmless underflow an error
            peer = importlib.import_module(PEER)
    except ImportError:
        return
    if table is None:
        X, y = make_blobs(2_310, 19, centers=7, cluster_std=8.0, random_state=0)
        X = minmax_scale(X)
    else:
        X, y = read_labelled(table)
    k = int(y.max()) + 1
    ours, theirs = [], []
    for seed in range(REPEATS):
        given = random_constraints(y, _PEER_CONSTRAINTS, seed)
        theirs.append(timed(peer.PCKMeans(k).fit, X, ml=given.ml, cl=given.cl)[0])
        ours.append(timed(PCKMeans(k, random_state=seed).fit, X, ml=given.ml, cl=given.cl)[0])
    what = f"PCKMeans fit, {table.stem if table else 'synthetic'} / the peer's"
    yield Measurement(what, median(ours), median(theirs))


def reference_seconds(X: Array) -> tuple[float, float]:
    """A `KMeans` fit of 30 iterations from random rows, and one of its iterations."""

    def fit(max_iter: int) -> tuple[float, int]:
        model = KMeans(CLUSTERS, init=X[:CLUSTERS], n_init=1, max_iter=max_iter, tol=0)
        return timed(model.fit, X)[0], model.n_iter_

    (short, few), (long, many) = (min(fit(most) for _ in range(REPEATS)) for most in (1, 30))
    iteration = (long - short) / max(1, many - few)
    return long + (30 - many) * iteration, iteration  # topped up, should it converge early
