"""What all steps of the model share."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import sparse

from activecc._arrays import Array
from activecc.models.committee.calibration import Calibration
from activecc.models.committee.constants import Constants
from activecc.models.committee.experts import Committee
from activecc.models.committee.gaussian_process import GaussianProcess
from activecc.models.committee.geometry import Geometry
from activecc.models.committee.linear_algebra import best_of_each, membership, remoteness
from activecc.models.committee.start import start
from activecc.models.committee.state import NOBODY, ModelState, usual_churn


class FitContext:
    """The settings, with what is worked out from the features under one weighting.

    Attributes
    ----------
    shares, nodes : the weighting, and the most nodes that the `geometry` has under it
    first_labels, first_groups : each site's cluster, and its provisional group, before any answer
    graph : the Gaussian process along the neighbour graph
    """

    def __init__(
        self,
        geometry: Geometry,
        shares: Array,
        nodes: int,
        n_clusters: int | None,
        error_rate: float | None,
        seed: int,
        constants: Constants,
    ) -> None:
        self.geometry, self.shares, self.nodes = geometry, shares, nodes
        self.n_clusters, self.error_rate, self.seed = n_clusters, error_rate, seed
        self.constants = constants
        self.first_labels, self.first_groups = start(geometry, n_clusters, constants, seed)
        size = len(geometry.rows)
        self.graph = GaussianProcess(geometry.kernel.__getitem__, size, constants.nugget)
        self._pooled_graph = GaussianProcess(self.graph.kernel, size, constants.pooled_nugget)
        self._committees: dict[bytes, Committee] = {}

    def committee(self, taught: Array, is_pooled: bool) -> Committee:
        """The last two are kept, so that an undo finds the one before."""
        key = taught.tobytes() + bytes(is_pooled)
        found = self._committees.pop(key, None)
        graph = self._pooled_graph if is_pooled else self.graph
        found = found or Committee(self.geometry, graph, taught.astype(np.intp), self.constants)
        self._committees = dict([*self._committees.items()][-1:]) | {key: found}
        return found

    def first_state(self, groups: Array | None = None) -> ModelState:
        """Before any answer: the start's groups, or the given ones, each anchored at its medoid."""
        placed = self.first_groups if groups is None else groups
        points, constants = self.geometry.smoothed, self.constants
        size = placed.max() + 1
        medoids = best_of_each(placed, -remoteness(points, placed, size), size)
        by_size = np.argsort(np.argsort(-np.bincount(self.first_labels), kind="stable"))
        return ModelState(
            exemplars=self.geometry.rows[medoids],
            beliefs=sparse.eye_array(size, dtype=np.float32, format="csr"),
            anchors=np.arange(size),
            placed=placed.astype(np.int16),
            ids=by_size[self.first_labels].astype(np.int16),
            churn=np.array([usual_churn(0)]),
            taught=placed.astype(np.int16),
            taught_at=0,
            annotators=(),
            distrust=np.empty((0, 2)),
            consensus=np.empty(0),
            pool=np.empty(0),
            membership=Calibration.at(constants.membership, constants.prior_precision),
            merge=Calibration.at(constants.merge, constants.prior_precision),
            no_split=Calibration.at(constants.no_split, constants.prior_precision),
            owners=np.full(size, NOBODY),
            given_ids=np.empty(0, np.intp),
            reserved=np.empty(0, np.intp),
            n_added=0,
            by_hand=np.empty(0, np.intp),
            started=np.empty(0, np.int16),
            n_resumed=0,
            shares=self.shares,
            nodes=self.nodes,
            weighed_at=0,
        )

    def state_around(self, classes: list[list[int]]) -> ModelState:
        """From rows of known classes, anchors first. Groups that have none of them stay."""
        first, before, count = self.first_groups, self.first_state(), len(classes)
        rows, known = np.concatenate(classes), np.arange(count).repeat(list(map(len, classes)))
        sites, at = np.unique(self.geometry.sites(rows), return_index=True)
        nearness = np.where(first[sites, None] == first, self.geometry.kernel[sites], -1)
        others = np.setdiff1d(first, first[sites])
        placed, is_other = known[at[nearness.argmax(axis=0)]], np.isin(first, others)
        placed[is_other] = count + others.searchsorted(first[is_other])
        groups = np.r_[known, count : count + len(others)]
        return replace(
            before,
            exemplars=np.r_[rows, before.exemplars[others]],
            beliefs=membership(groups, count + len(others)).T,
            anchors=np.unique(groups, return_index=True)[1],
            placed=placed.astype(np.int16),
            taught=placed.astype(np.int16),
            owners=np.full(count + len(others), NOBODY),
        )
