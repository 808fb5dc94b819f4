"""One set of features, with a `FitContext` for each weighting of its columns."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from activecc._arrays import Array, Matrix
from activecc.annotators.votes import Votes
from activecc.measures.dissimilarity import Dissimilarity, Metric
from activecc.models.committee.constants import Constants
from activecc.models.committee.context import FitContext
from activecc.models.committee.geometry import Geometry
from activecc.models.committee.working_set import draw_sample, outlying_rows
from activecc.models.embedding import Embedding
from activecc.models.protocol import Layout
from activecc.models.relevance.columns import Columns
from activecc.models.relevance.weighing import AS_GIVEN, Weigher

_FEWEST_ROWS = 10  # that show whether columns depend on each other
_MOST_COLUMNS = 300
_ROUNDING = 1e-5
_FEWEST_ANSWERS = 4
_GROWTH = 0.1  # of the answers, at which the columns are weighed anew
_FEWEST_NODES, _NODES_PER_ANSWER = 800, 10


class Contexts:
    """All have the same working set.

    Attributes
    ----------
    given : the context of the features as they are
    weigher : finds the weighting, if the features are columns that can be weighed
    """

    def __init__(
        self,
        X: Matrix,
        n_clusters: int | None,
        metric: Metric,
        error_rate: float | None,
        seed: int,
        askable: Array | None,
        layout: Layout | None,
        constants: Constants,
    ) -> None:
        self._settings = n_clusters, error_rate, seed, constants
        distance = Dissimilarity(X, metric)
        sample = draw_sample(X.shape[0], askable, constants, seed)
        if layout is not None and layout.is_dormant.any() and distance.metric == "euclidean":
            scales = layout.by_feature(1.0 - layout.is_dormant, X.shape[1])
            embedding = Embedding.weighted(X, sample, scales, constants.coordinates, seed)
        else:
            embedding = Embedding.fit(X, sample, metric, constants.coordinates, seed)
        rows = np.union1d(sample, outlying_rows(X, sample, embedding, constants))
        geometry = Geometry(distance, rows, embedding, constants, len(rows))
        self.given = FitContext(geometry, AS_GIVEN, len(rows), *self._settings)
        self.weigher = _weigher(distance, layout, sample, constants, seed)
        self._others: list[FitContext] = []

    def is_due(self, votes: Votes, weighed_at: int) -> bool:
        """Whether to weigh the columns, which was last done at so many answers."""
        has_changed = abs(len(votes) - weighed_at) >= _GROWTH * weighed_at
        return self.weigher is not None and len(votes) >= _FEWEST_ANSWERS and has_changed

    def favoured(self, votes: Votes, now: FitContext) -> FitContext:
        """By the answers. Early weightings come and go, so their graphs are coarse and quick."""
        if self.weigher is None or not self.is_due(votes, 0):
            return now
        shares, n_sites = self.weigher.shares(votes, now.shares), len(now.geometry.rows)
        nodes = min(max(_FEWEST_NODES, _NODES_PER_ANSWER * len(votes)), n_sites)
        is_outgrown = now.geometry.is_coarse and nodes >= min(2 * now.nodes, n_sites)
        is_same = np.array_equal(shares, now.shares)
        return now if is_same and not is_outgrown else self.at(shares, nodes)

    def at(self, shares: Array, nodes: int) -> FitContext:
        """The last two are kept, so that an undo finds the one before."""
        if self.weigher is None or not len(shares):
            return self.given
        for found in self._others:
            if found.nodes == nodes and np.array_equal(found.shares, shares):
                return found
        old, (_, _, seed, constants) = self.given.geometry, self._settings
        scales = self.weigher.columns.scales(shares)
        embedding = Embedding.weighted(old.X, old.rows, scales, constants.coordinates, seed)
        geometry = Geometry(old.distance.scaled(scales), old.rows, embedding, constants, nodes)
        self._others = [*self._others[-1:], FitContext(geometry, shares, nodes, *self._settings)]
        return self._others[-1]

    def shares_of(self, context: FitContext) -> Array:
        """Also where the features count as given."""
        assert self.weigher is not None
        return context.shares if len(context.shares) else self.weigher.columns.given


def _weigher(
    distance: Dissimilarity, layout: Layout | None, sample: Array, constants: Constants, seed: int
) -> Weigher | None:
    """None for a metric that the user has chosen, and for an embedding: wide or unit rows."""
    X = distance.X
    if distance.metric != "euclidean" or sparse.issparse(X) or not constants.relevance:
        return None
    if layout is None:
        is_narrow = X.shape[1] <= constants.coordinates
        if not is_narrow or np.isclose(np.median(row_norms(X[sample])), 1, rtol=0, atol=_ROUNDING):
            return None
        layout = Layout.plain(X.shape[1])
    if len(sample) < _FEWEST_ROWS or not 1 < len(layout.starts) <= _MOST_COLUMNS:
        return None
    columns = Columns(X, layout, sample, seed)
    return Weigher(columns, constants.coherent) if np.count_nonzero(columns.variance) > 1 else None
