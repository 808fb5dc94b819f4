"""The experts, each of which gives every site a probability for each group, and their vote."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from activecc._arrays import Array
from activecc.models.committee.constants import Constants
from activecc.models.committee.gaussian_process import GaussianProcess
from activecc.models.committee.gaussians import Gaussians
from activecc.models.committee.geometry import Geometry
from activecc.models.committee.linear_algebra import (
    means,
    softmax,
    squared_distances,
    typical_distance,
    whitener,
)

_STRETCH = 2  # the direction in which the groups' centres spread most grows by so many times itself
_RIVALS = 3  # a vote's sharpness grows with the log of this times the groups
_VARIANCE_FLOOR = 0.05
_CENTROID_SHARPNESS = 10
_MOST_CONTRAST = 1000  # so that no column counts for nothing
_FARTHEST = 25  # in typical distances; the kernel of rows farther apart would be denormal
_SURE = 0.7  # the belief of an exemplar that the experts are judged on
_SEVERAL = 1.5  # and the least sum of the beliefs in its group
_FULL_LOSS = 30  # past so many exemplars the loss counts by its root, so that no expert is silenced


class Committee:
    """The experts, with the metrics that are learned from the groups `taught`.

    They bring the columns to one range, unless the answers have weighted them.

    Attributes
    ----------
    metric : a linear map that whitens the groups and stretches the directions between them,
        in which merges are ranked and new rows are placed
    mapped : the sites under that map
    """

    def __init__(
        self, geometry: Geometry, graph: GaussianProcess, taught: Array, constants: Constants
    ) -> None:
        self._constants, self._graph = constants, graph
        is_wide, seated = geometry.is_wide, set(constants.experts)
        is_weighted = geometry.distance.scales is not None
        X = geometry.local if is_wide else geometry.columns
        spans = np.ones(X.shape[1], np.float32) if is_wide or is_weighted else np.ptp(X, axis=0)
        spans[spans == 0] = spans.max() or 1
        X = X / spans
        centres = means(X, taught, taught.max() + 1)
        residuals = X - centres[taught]
        white = whitener(residuals, constants.shrinkage)
        metric = _stretched(white, centres)
        metric /= typical_distance(X @ metric)
        self.metric, self.mapped = metric / spans[:, None], X @ metric

        # The columns of an embedding mean nothing, and are too many for a group's ellipsoid.
        seated -= {"columns", "gaussians"} if is_wide else set()
        self._columns = None
        if "columns" in seated:
            kernel = _CityBlockKernel(X * _relevance(X, residuals, constants.shrinkage))
            self._columns = GaussianProcess(kernel, len(X), graph.nugget)
        self._for_centroids = geometry.smoothed if is_wide else X @ white
        self._gaussians = Gaussians(self._for_centroids) if "gaussians" in seated else None

    def vote(self, sites: Array, targets: Array, placed: Array) -> tuple[list[Array], Array, Array]:
        """Each site's shares, by all and then by each; the graph process's own, and its variance.

        The processes learn from the exemplars' `sites` and their `targets`, and the others from
        where all sites are `placed`. No site votes on itself.
        """
        experts, count, known = self._constants.experts, targets.shape[1], sparse.csr_array(targets)
        mean, variance = self._graph.trained_on(sites).predict(known)
        along_graph = self._process_vote(mean, variance)
        votes = [along_graph] if "graph" in experts else []
        if self._columns is not None:
            votes.append(self._process_vote(*self._columns.trained_on(sites).predict(known)))
        n_processes = len(votes)
        if "centroids" in experts:
            votes.append(self._centroid_vote(placed, count))
        if self._gaussians is not None:
            votes.append(softmax(self._gaussians.log_density(placed, count) / 2))
        weights = self._expert_weights([vote[sites] for vote in votes], targets, n_processes)
        shares: Any = sum(np.float32(w) * vote for w, vote in zip(weights, votes, strict=True))
        return [shares, *votes], along_graph, variance

    def _expert_weights(self, votes: list[Array], targets: Array, n_processes: int) -> Array:
        """By each one's Brier loss on the exemplars that are sure, in groups that have several."""
        judged = targets @ (targets.sum(axis=0) > _SEVERAL) > _SURE
        loss = np.array([np.square(vote[judged] - targets[judged]).sum() for vote in votes])
        # An answer sways the rows that the others are fitted to, which flatters them.
        loss[n_processes:] = loss[n_processes:].clip(min(loss[:n_processes], default=0))
        rate = self._constants.learning_rate * min(1, np.sqrt(_FULL_LOSS / max(1, judged.sum())))
        return softmax(-rate * loss)

    def _process_vote(self, mean: Array, variance: Array) -> Array:
        """The more rivals a group has, the further ahead it must be for the same share."""
        sharpness = self._constants.sharpness * float(np.log(_RIVALS * mean.shape[1]))
        return softmax(mean * (sharpness / np.sqrt(variance + _VARIANCE_FLOOR))[:, None])

    def _centroid_vote(self, placed: Array, count: int) -> Array:
        """Fitted to all sites, so that a group with a single exemplar keeps its extent."""
        points, own = self._for_centroids, (np.arange(len(placed)), placed)
        squared = squared_distances(points, means(points, placed, count))
        typical, size = squared[own].mean(), np.bincount(placed)[placed]
        squared[own] = np.where(
            size > 1, squared[own] * (size / (size - 1).clip(1)) ** 2, 2 * typical
        )
        return softmax(squared / np.float32(-typical / _CENTROID_SHARPNESS - 1e-12))


class _CityBlockKernel:
    """exp(−d / typical d), a few rows at a time."""

    def __init__(self, points: Array) -> None:
        self._points = points / typical_distance(points, "cityblock")

    def __call__(self, sites: Array) -> Array:
        apart = cdist(self._points[sites], self._points, "cityblock")
        return np.exp(-np.minimum(apart, _FARTHEST, dtype=np.float32))


def _stretched(white: Array, centres: Array) -> Array:
    """The map `white`, with the directions in which the `centres` spread made longer."""
    centres = (centres - centres.mean(axis=0)) @ white
    _, spread, axes = np.linalg.svd(centres, full_matrices=False)
    return white + white @ (axes.T * _STRETCH * np.sqrt(spread / (spread.max() + 1e-30))) @ axes


def _relevance(X: Array, residuals: Array, shrink: float) -> Array:
    """A scale for each column that grows with how well it alone tells the groups apart."""
    within, total = residuals.var(axis=0, dtype=float), X.var(axis=0, dtype=float)
    between = (total - within).clip(0) + total / _MOST_CONTRAST
    return np.sqrt(np.sqrt(between * total) / (within + shrink * within.mean() + 1e-30))
