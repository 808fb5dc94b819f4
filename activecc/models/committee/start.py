"""The clustering before any answer, and the provisional groups that the loop starts from."""

from __future__ import annotations

import warnings

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from activecc._arrays import Array, draw_seed
from activecc.models.committee.constants import Constants
from activecc.models.committee.geometry import Geometry
from activecc.models.committee.linear_algebra import means, membership, squared_distances

K_MEANS_TRIES = 3
_CUTS = 16  # of the tree, from two clusters down to clusters of
_SMALLEST_CLUSTER = 8  # so many rows on average
_SMALLEST_GROUP = 3
_FEWER_SLACK = 0.1  # the share of the best silhouette that fewer clusters may lose
_WARD_SLACK = 0.05  # and that Ward's tree may lose against k-means
_LLOYD_ITERATIONS = 10


def start(
    geometry: Geometry, n_clusters: int | None, constants: Constants, seed: int
) -> tuple[Array, Array]:
    """Each site's cluster and its provisional group, from cuts of Ward's tree.

    A group too many costs one question, but a hidden one may never be found. So there are at
    least `fewest_groups`, however few the clusters.
    """
    sites = geometry.nodes if geometry.is_coarse else slice(None)
    found = _start(geometry.smoothed[sites], geometry.local[sites], n_clusters, constants, seed)
    return (found[0][geometry.node_of], found[1][geometry.node_of]) if geometry.is_coarse else found


def _start(
    points: Array, local: Array, n_clusters: int | None, constants: Constants, seed: int
) -> tuple[Array, Array]:
    if len(points) < 2:
        return np.zeros(1, np.intp), np.zeros(1, np.intp)
    tree = linkage(_condensed(points), "ward")
    apart = np.sqrt(squared_distances(local, local))
    np.fill_diagonal(apart, 0)

    def cut(count: int) -> Array:
        return fcluster(tree, count, "maxclust").astype(np.intp) - 1

    def first_near_best(options: list[Array], slack: float) -> Array:
        fits = np.array([silhouette(apart, labels) for labels in options])
        return options[np.argmax(fits >= fits.max() - slack * abs(fits.max()))]

    if n_clusters is None:
        counts = np.unique(
            np.geomspace(2, max(2, len(points) / _SMALLEST_CLUSTER), _CUTS).astype(int)
        )
        clusters = _refined(points, first_near_best(list(map(cut, counts)), _FEWER_SLACK))
    else:
        plain = k_means(local, n_clusters, np.random.default_rng(seed), K_MEANS_TRIES)
        clusters = first_near_best([_refined(points, cut(n_clusters)), plain], _WARD_SLACK)
    fewest = min(constants.fewest_groups, len(points) // _SMALLEST_GROUP)
    if clusters.max() + 1 >= fewest:
        return clusters, clusters
    return clusters, _refined(points, cut(fewest))


def _refined(points: Array, labels: Array) -> Array:
    """By a few of Lloyd's iterations, as long as they empty no group."""
    for _ in range(_LLOYD_ITERATIONS):
        count = labels.max() + 1
        nearest = squared_distances(points, means(points, labels, count)).argmin(axis=1)
        if len(np.unique(nearest)) < count:
            break
        labels = nearest
    return labels


def _condensed(points: Array) -> Array:
    squared = squared_distances(points.astype(float), points.astype(float))
    return np.sqrt(np.concatenate([row[n + 1 :] for n, row in enumerate(squared)]).round(12))


def silhouette(apart: Array, labels: Array) -> float:
    """Rousseeuw's mean silhouette, by one sparse product, since many cuts are tried."""
    sizes, own = np.bincount(labels), (labels, np.arange(len(labels)))
    if len(sizes) < 2:
        return 0.0
    sums = membership(labels, len(sizes)) @ apart
    within = sums[own] / (sizes[labels] - 1).clip(1)
    sums[own] = np.inf
    between = (sums / sizes[:, None]).min(axis=0)
    return float(
        np.mean((between - within) / np.maximum(between, within).clip(1e-12) * (sizes[labels] > 1))
    )


def k_means(points: Array, k: int, rng: np.random.Generator, tries: int = 1) -> Array:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct rows than k
        model = KMeans(min(k, len(points)), n_init=tries, random_state=draw_seed(rng))
        return np.unique(model.fit_predict(points), return_inverse=True)[1]
