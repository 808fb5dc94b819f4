"""All that the features say before any answer."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from sklearn.preprocessing import normalize

from activecc._arrays import Array, Matrix, blocks
from activecc.measures.dissimilarity import Dissimilarity, Metric
from activecc.models.committee.constants import Constants
from activecc.models.committee.linear_algebra import squared_distances, whitener
from activecc.models.committee.working_set import draw_sample, outlying_rows
from activecc.models.embedding import Embedding

_LEAST_LOG_WEIGHT = -20  # of an edge
_POWER_ITERATIONS = 5


class Geometry:
    """The working set. A row's place in it is its *site*; other rows have their nearest one's.

    Attributes
    ----------
    rows : the working set, as sorted positions in `X`
    is_wide : whether the data is taken for an embedding, whose directions count and columns don't
    columns : the rows' coordinates
    local : the same, whitened by the differences between neighbours, which are mostly of one class
    smoothed : `local` after some steps of a random walk on the neighbour `graph`
    kernel : (L + δI)⁻² with a unit diagonal, for the graph's Laplacian L
    influence : the sum of each site's squared kernel: about how many sites it speaks for
    """

    def __init__(
        self, X: Matrix, metric: Metric, askable: Array | None, constants: Constants, seed: int
    ) -> None:
        self.X, self.distance = X, Dissimilarity(X, metric)
        sample = draw_sample(X.shape[0], askable, constants, seed)
        self.embedding = Embedding.fit(X, sample, metric, constants.coordinates, seed)
        self.rows = np.union1d(sample, outlying_rows(X, sample, self.embedding, constants))
        self.columns = self.embedding.transform(X[self.rows])
        self.is_wide = metric in ("euclidean", "l2", "cosine") and self.embedding.axes is not None
        # Copies of a row would be each other's only neighbours, and cut the graph apart.
        distinct, copy_of = np.unique(self.columns, axis=0, return_inverse=True)
        near = _nearest(distinct, constants.neighbours // 2)[0]
        steps = (distinct[:, None] - distinct[near]).reshape(-1, distinct.shape[1])
        self.white = whitener(steps, shrinkage=1)
        self.white /= np.sqrt(np.square(distinct @ self.white).sum(axis=1).mean()) or 1
        local = self.whiten(distinct)
        graph = _neighbour_graph(local, constants.neighbours)
        looped = graph + sparse.eye_array(len(local), dtype=np.float32)
        smooth = local
        for _ in range(constants.smoothing):
            smooth = looped @ smooth / looped.sum(axis=1)[:, None]
        self.local = local[copy_of]
        smooth = normalize(smooth) if self.is_wide else smooth
        self.smoothed = np.hstack([smooth, local / 2])[copy_of]
        self.kernel = _graph_kernel(graph, constants.leak).take(copy_of, 0).take(copy_of, 1)
        first = np.unique(copy_of, return_index=True)[1]
        edges = sparse.coo_array(looped[copy_of])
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
