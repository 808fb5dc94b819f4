"""Which groups are alike, judged by their centres."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import euclidean_distances

from activecc._arrays import Array, Matrix
from activecc.describe.sample import Sample

_MOST_IN_ONE_FAMILY = 8


@dataclass(frozen=True)
class Kinship:
    """By cluster id. The `families` are in an order that puts similar groups side by side."""

    families: list[list[int]]
    nearest: dict[int, int]


def find_kinship(X: Matrix, labels: Array) -> Kinship:
    sample = Sample(labels, width=X.shape[1])
    ids, n_groups = sample.ids.tolist(), len(sample.ids)
    if n_groups < 3:
        return Kinship([ids], {})
    distances = euclidean_distances(sample.means(X[sample.rows]))
    tree = hierarchy.linkage(squareform(distances, checks=False), "ward", optimal_ordering=True)
    n_families = round(n_groups**0.5) if n_groups > _MOST_IN_ONE_FAMILY else 1
    family_of = hierarchy.fcluster(tree, n_families, "maxclust")
    families: dict[int, list[int]] = {}
    for group in hierarchy.leaves_list(tree):
        families.setdefault(family_of[group], []).append(ids[group])
    np.fill_diagonal(distances, np.inf)
    nearest = sample.ids[distances.argmin(axis=1)].tolist()
    return Kinship(list(families.values()), dict(zip(ids, nearest, strict=True)))
