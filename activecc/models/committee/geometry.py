"""All that the features say, under one weighting of the columns."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from sklearn.preprocessing import normalize

from activecc._arrays import Array, blocks
from activecc.measures.dissimilarity import Dissimilarity
from activecc.models.committee.constants import Constants
from activecc.models.committee.linear_algebra import squared_distances, whitener
from activecc.models.embedding import Embedding

_LEAST_LOG_WEIGHT = -20  # of an edge
_POWER_ITERATIONS = 5


class Geometry:
    """The working set. A row's place in it is its *site*; other rows have their nearest one's.

    Attributes
    ----------
    rows : the working set, as sorted positions in `X`
    is_wide : whether the data is taken for an embedding, whose directions count and columns don't
    nodes, node_of : the sites that the graph links, and the one that stands for each site
    is_coarse : whether some sites have a node that is only near them, which saves time
    columns : the rows' coordinates
    local : the same, whitened by the differences between neighbours, which are mostly of one class
    smoothed : `local` after some steps of a random walk on the neighbour `graph`
    kernel : (L + δI)⁻² with a unit diagonal, for the graph's Laplacian L
    influence : the sum of each site's squared kernel: about how many sites it speaks for
    """

    def __init__(
        self,
        distance: Dissimilarity,
        rows: Array,
        embedding: Embedding,
        constants: Constants,
        most_nodes: int,
    ) -> None:
        X = distance.X
        self.X, self.distance, self.rows, self.embedding = X, distance, rows, embedding
        self.columns, self.is_wide = embedding.transform(X[rows]), embedding.is_reduced
        # Copies of a row would be each other's only neighbours, and cut the graph apart.
        distinct, first, node_of = np.unique(self.columns, True, True, axis=0)
        self.is_coarse = len(distinct) > most_nodes
        if self.is_coarse:
            first = np.sort(first)[np.random.default_rng(0).permutation(len(first))[:most_nodes]]
        nodes = self.columns[first]
        near = _nearest(nodes, constants.neighbours // 2)[0]
        steps = (nodes[:, None] - nodes[near]).reshape(-1, nodes.shape[1])
        self.white = whitener(steps, shrinkage=1)
        self.white /= np.sqrt(np.square(nodes @ self.white).sum(axis=1).mean()) or 1
        self.local = self.whiten(distinct)[node_of]
        smooth = self.local[first]
        if self.is_coarse:
            node_of = squared_distances(self.local, smooth).argmin(axis=1)
            node_of[first] = np.arange(len(first))
        self.nodes, self.node_of = first, node_of
        graph = _neighbour_graph(smooth, constants.neighbours)
        looped = graph + sparse.eye_array(len(nodes), dtype=np.float32)
        for _ in range(constants.smoothing):
            smooth = looped @ smooth / looped.sum(axis=1)[:, None]
        smooth = normalize(smooth) if self.is_wide else smooth
        self.smoothed = np.hstack([smooth[node_of], self.local / 2])
        self.kernel = _graph_kernel(graph, constants.leak).take(node_of, 1).take(node_of, 0)
        edges = sparse.coo_array(looped[node_of])
        self.graph = sparse.coo_array(
            (edges.data, (edges.row, first[edges.col])), self.kernel.shape
        )
        self.influence = np.einsum("ij,ij->i", self.kernel, self.kernel)
        self._sites = np.full(X.shape[0], -1, np.int32)
        self._sites[self.rows] = np.arange(len(self.rows))

    def whiten(self, columns: Array) -> Array:
        local = columns @ self.white
        return normalize(local) if self.is_wide else local

    def embedded(self, rows: Array) -> Array:
        """What `columns` holds for the working set, for any rows."""
        found = self.columns[self._sites[rows]]
        if (outside := self.rows[self._sites[rows]] != rows).any():
            found[outside] = self.embedding.transform(self.X[rows[outside]])
        return found

    def sites(self, rows: Array) -> Array:
        new = np.unique(rows[self._sites[rows] < 0])
        for block in blocks(len(new), len(self.rows)):
            apart = squared_distances(
                self.whiten(self.embedded(new[block])).astype(float), self.local
            )
            self._sites[new[block]] = apart.argmin(axis=1)
        return self._sites[rows].astype(np.intp)


def _nearest(Z: Array, count: int) -> tuple[Array, Array]:
    """Each row's nearest other rows and its squared distances to them, nearest first."""
    count = min(count, len(Z) - 1)
    found, gaps = np.empty((len(Z), count), np.intp), np.empty((len(Z), count), np.float32)
    for block in blocks(len(Z), len(Z)):
        apart = squared_distances(Z[block], Z)
        np.fill_diagonal(apart[:, block], np.inf)
        near = np.argpartition(apart, max(count - 1, 0), axis=1)[:, :count]
        gap = np.take_along_axis(apart, near, axis=1)
        order = gap.argsort(axis=1)
        found[block], gaps[block] = (np.take_along_axis(a, order, axis=1) for a in (near, gap))
    return found, gaps


def _neighbour_graph(Z: Array, count: int) -> sparse.csr_array:
    """Scaled locally (Zelnik-Manor and Perona 2004); the nearest neighbour has weight one."""
    near, gaps = _nearest(Z, count)
    if not near.size:
        return sparse.csr_array((len(Z), len(Z)), dtype=np.float32)
    scale = np.sqrt(gaps[:, near.shape[1] // 2]) + 1e-9
    weights = np.exp(
        np.maximum(-2 * (gaps - gaps[:, :1]) / (scale[:, None] * scale[near]), _LEAST_LOG_WEIGHT)
    )
    starts = np.arange(len(Z) + 1) * near.shape[1]
    graph = sparse.csr_array((weights.ravel(), near.ravel(), starts), shape=(len(Z),) * 2)
    return graph + graph.T


def _graph_kernel(graph: sparse.csr_array, leak: float) -> Array:
    root = sparse.diags_array((graph.sum(axis=1) + 1e-6) ** -0.5)
    shifted = (1 + leak) * sparse.eye_array(graph.shape[0]) - root @ graph @ root
    squared = (shifted @ shifted).astype(np.float32).toarray()
    squared += np.float32(1e-12)  # keeps the factor clear of denormal numbers, which are slow
    half = lapack.spotri(lapack.spotrf(squared.T, overwrite_a=True)[0], overwrite_c=True)[0]
    kernel = np.add(half, half.T, order="C")
    np.fill_diagonal(kernel, np.diag(half))
    # Half of the mode that all rows share goes, or one answer would seem to speak for all.
    common = np.ones(len(kernel), np.float32)
    for _ in range(_POWER_ITERATIONS):
        common = kernel @ common
        common /= (weight := np.linalg.norm(common))
    kernel -= np.outer(weight / 2 * common, common)
    unit = np.diag(kernel) ** -0.5
    kernel *= unit
    kernel *= unit[:, None]
    return kernel
