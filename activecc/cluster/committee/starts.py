"""A grouping from scratch, for any set of answers, whoever chose the pairs."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from functools import cached_property

import networkx as nx
import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from activecc._arrays import Array
from activecc.cluster.committee import kernels
from activecc.cluster.committee.beliefs import Answers
from activecc.cluster.committee.experts import Experts
from activecc.cluster.committee.grouping import Grouping
from activecc.cluster.committee.noise import log_likelihoods
from activecc.constraints.consistent import components, sift

COUNTS = (2, 3, 4, 6, 9, 13, 20, 30)  # merges and births find the numbers in between
GROUP_COST = 1.0  # in nats: a pin explains an answer or two for free
COLD_SWEEPS = 10
_MOST_SEEDS = 300


class Shapes:
    """Partitions of the pool that need no answers."""

    def __init__(self, experts: Experts, seed: int) -> None:
        self._Z, self._kernel, self._seed = experts.Z, experts.graph.kernel, seed
        self._found: dict[tuple[int, bool], Array] = {}

    @cached_property
    def _spectrum(self) -> Array:
        """The graph kernel's leading axes. A weak distance kernel orders its separate parts."""
        rows = np.arange(len(self._Z))[:: 1 + len(self._Z) // 1000]
        near = np.exp(
            -kernels.distances(self._Z[rows], self._Z) / kernels.typical_distance(self._Z)
        )
        columns = self._kernel(rows) + 0.2 * near
        columns -= columns.mean(axis=1, keepdims=True)
        _, spread, axes = randomized_svd(columns, min(64, len(rows)), random_state=self._seed)
        return axes.T * spread**0.25

    def partition(self, k: int, spectral: bool) -> Array:
        if (k, spectral) not in self._found:
            points = normalize(self._spectrum[:, : max(k, 2)]) if spectral else self._Z
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct rows than k
                model = KMeans(min(k, len(points)), n_init=3, random_state=self._seed).fit(points)
            self._found[k, spectral] = np.unique(model.labels_, return_inverse=True)[1]
        return self._found[k, spectral]

    def best(self, k: int | None) -> Array:
        """The clustering before any answer. Without `k`, the one with the best silhouette."""
        if k is not None:
            return self.partition(k, spectral=False)
        sample = slice(None, None, 1 + len(self._Z) // 1000)

        def silhouette(labels: Array) -> float:
            if not 1 < len(np.unique(labels[sample])) < len(labels[sample]):
                return -1.0
            return float(silhouette_score(self._Z[sample], labels[sample]))

        return max((self.partition(k, False) for k in range(1, 13)), key=silhouette)


def unanchored(answers: Answers) -> Array:
    """Which answers join two rows that no earlier answer mentions. The loop asks only one such."""
    first = np.unique(answers.ends.ravel(), return_index=True)[1]
    return np.bincount(first // 2, minlength=len(answers)) == 2


def start(
    experts: Experts, shapes: Shapes, answers: Answers, k: int | None, error_rate: float | None
) -> Grouping:
    """Try the groups that the answers spell out and those of the data's shape; keep the best."""

    def attempts() -> Iterator[Grouping]:
        pins = _spelled_out(answers, k)
        flat = np.ones((len(experts.Z), len(pins) + 1), np.float32)
        flat[:, -1] = 1e-3 if len(pins) == k else 0.5
        yield Grouping(experts, answers, pins, flat / flat[0].sum(), k, error_rate)
        if unanchored(answers).sum() > 1:
            counts = [k] if k else [count for count in COUNTS if 3 * count <= len(answers) + 6]
            for count in counts:
                for spectral in (False, True):
                    pins, prior = _from_partition(shapes.partition(count, spectral), answers)
                    yield Grouping(experts, answers, pins, prior, k, error_rate)

    def tried(grouping: Grouping) -> Grouping:
        grouping.propagate(3 * COLD_SWEEPS)
        grouping.settle(2, COLD_SWEEPS, quick=True, cold=True)
        return grouping

    best = max(map(tried, attempts()), key=merit)
    for _ in range(2):
        experts.forget()
        best.settle(2, COLD_SWEEPS, cold=True)
    return best


def merit(grouping: Grouping) -> float:
    """How well a grouping predicts each answer from the others."""
    return float(log_likelihoods(grouping.support).max()) - GROUP_COST * len(grouping.pins)


def _spelled_out(answers: Answers, k: int | None) -> list[int]:
    """The best-connected row of each must-link group that is known to stand apart."""
    kept = sift(answers.ends, answers.same, np.arange(len(answers)))[0]
    group = components(len(answers.rows), answers.ends[kept & answers.same])
    apart = nx.Graph(group[answers.ends[kept & ~answers.same]].tolist())
    apart.add_nodes_from(range(group.max() + 1))
    sizes, degree = (
        np.bincount(group),
        np.bincount(answers.ends[kept].ravel(), minlength=len(group)),
    )
    chosen: list[int] = []
    for g in sorted(apart, key=lambda g: (-sizes[g], -len(apart[g]))):
        if len(chosen) == (k or _MOST_SEEDS):
            break
        rivals = sum(other in apart[g] for other in chosen)
        if rivals == len(chosen) or (sizes[g] > 1 and rivals >= 3):
            chosen.append(g)
    return [int(answers.rows[np.where(group == g, degree, -1).argmax()]) for g in sorted(chosen)]


def _from_partition(labels: Array, answers: Answers) -> tuple[list[int], Array]:
    """Pins and a prior from clusters, of which only those that hold an answered row count."""
    k = labels.max() + 1
    prior = np.eye(k, k + 1, dtype=np.float32)[labels] * 0.8 + 0.2 / k
    prior[:, -1] = 1e-3
    rows = answers.rows
    beliefs = answers.propagate(prior[rows], prior[rows], 0.05, COLD_SWEEPS).beliefs
    used = np.unique(beliefs[:, :-1].argmax(axis=1))
    prior = prior[:, [*used, k]]
    return rows[beliefs[:, used].argmax(axis=0)].tolist(), prior / prior.sum(axis=1, keepdims=True)
