"""The clusters so far, from a sample, so that the wait does not grow with the data."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from activecc._arrays import Array, Matrix
from activecc.describe.sample import best_of_each, random_rows, typical_rows
from activecc.session import Session

_SAMPLED_ROWS = 5000
_ANSWERED_ROWS = 2000
_MEMBERS = 3
_SURE = 0.95


@dataclass(frozen=True)
class Cluster:
    id: int
    name: str
    size: int
    typical: list[int]
    doubtful: list[int]


@dataclass(frozen=True)
class Overview:
    """`labels` and `confidence` are those of `rows`. Sizes are estimates unless `is_exact`."""

    clusters: list[Cluster]
    rows: Array
    labels: Array
    confidence: Array
    is_exact: bool


def sample_rows(n_rows: int) -> Array:
    return random_rows(n_rows, _SAMPLED_ROWS)


def survey(session: Session, X: Matrix, sample: Array, is_exact: bool = False) -> Overview:
    """The result's `rows` start with the `sample`."""
    n_rows = X.shape[0]
    if is_exact := is_exact or len(sample) == n_rows:
        rows = np.r_[sample, np.setdiff1d(np.arange(n_rows), sample)]
        labels, confidence = session.labels()[rows], session.confidence()[rows]
    else:
        # Answered rows join in, or a rare cluster would be missing from the list.
        rows = np.r_[sample, np.setdiff1d(session.constraints.pairs[-_ANSWERED_ROWS:], sample)]
        labels, confidence = session.labels(rows), session.confidence(rows)
    ids, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if not is_exact:
        shares = np.bincount(groups[: len(sample)], minlength=len(ids)) / len(sample)
        sizes = np.maximum(sizes, (shares * n_rows).round().astype(int))
    names, typical = session.names, typical_rows(X, labels, confidence, _MEMBERS, rows)
    least_sure = best_of_each(groups, -confidence, len(ids), _MEMBERS)
    clusters = []
    for label, size, last in zip(ids.tolist(), sizes.tolist(), least_sure, strict=True):
        unsure = rows[last[confidence[last] < _SURE]].tolist()
        doubtful = [row for row in unsure if row not in typical[label]]
        clusters.append(Cluster(label, names.get(label, ""), size, typical[label], doubtful))
    return Overview(clusters, rows, labels, confidence, is_exact)
