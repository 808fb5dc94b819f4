"""Does a constraint set have anything to do with the data?"""

from __future__ import annotations

import warnings

import numpy as np
from scipy import sparse
from scipy.stats import rankdata
from sklearn.metrics import euclidean_distances

from activecc._arrays import Array
from activecc.annotators.votes import Votes
from activecc.errors import ActiveCCWarning
from activecc.models.protocol import HasGeometry

_FEWEST = 30  # must-links that the test needs
_MOST_ROWS = 600  # that it looks at, of those in the set
_OTHER_ROWS = 100  # beside them: a set may be about one class alone
_STEPS = 4  # along the must-links, over which an answer speaks for other rows too
_SHUFFLES = 100
# A faint relation lifts the score by twice this for the root of each must-link. A small set
# cannot show one clearly, so it need only be nearer to that than to none.
_FAINT, _CLEAR = 0.14, 1.65  # standard deviations


def warn_if_unrelated(model: HasGeometry, votes: Votes) -> None:
    """A permutation test. The `model` must not have learned from the `votes`."""
    same = votes.margins > 0
    if same.sum() < _FEWEST:
        return
    rows = np.unique(votes.pairs)
    if len(rows) > _MOST_ROWS:
        rows = np.unique(votes.pairs[same][:: 1 + 2 * same.sum() // _MOST_ROWS])
    rng, inside = np.random.default_rng(0), np.isin(votes.pairs, rows).all(axis=1)
    rows = np.union1d(rows, rng.permutation(model.sample)[:_OTHER_ROWS])
    ties = _ties(rows.searchsorted(votes.pairs[inside]), same[inside], len(rows))
    if _score(model, rows, ties, rng) < min(_CLEAR, _FAINT * np.sqrt(same.sum())):
        warnings.warn(
            "The constraints fit the data no better than chance: must-linked rows are no more "
            "alike than random ones. Check that they name the rows in this data's order. If they "
            "do, the features say little, and rows without constraints are mere guesses.",
            ActiveCCWarning,
            stacklevel=3,
        )


def _ties(ends: Array, same: Array, size: int) -> Array:
    """Rows by rows, how far the answers draw two together or apart, directly or through others."""

    def adjacency(mask: Array) -> sparse.csr_array:
        half = sparse.csr_array((np.ones(mask.sum()), tuple(ends[mask].T)), shape=(size, size))
        return half + half.T

    walk = adjacency(same) + sparse.eye_array(size)
    walk = sparse.diags_array(1 / walk.sum(axis=1)) @ walk
    # The commoner an answer is, the less it says.
    ties = (
        adjacency(same) - min(1, same.sum() / max(1, (~same).sum())) * adjacency(~same)
    ).toarray()
    for _ in range(_STEPS):
        ties = walk @ (walk @ ties).T
    return _centred(ties)


def _score(model: HasGeometry, rows: Array, ties: Array, rng: np.random.Generator) -> float:
    """How well the `ties` agree with the features, in standard deviations of shuffled rows.

    It adds up three views: the distances, the neighbour graph, and the one best column.
    """
    nearness = -np.sqrt(euclidean_distances(model.whitened(rows)))
    kernels = np.stack([_centred(nearness), _centred(model.similarity(rows))])
    ranks = _standardised(rankdata(model.embedded(rows), axis=0)).astype(np.float32)

    def agreement(order: Array) -> list[float]:
        moved = ties.take(order, 0).take(order, 1)
        by_column = np.einsum("ij,ij->j", ranks, moved @ ranks)
        return [*np.tensordot(kernels, moved), by_column.max()]

    orders = [np.arange(len(rows)), *(rng.permutation(len(rows)) for _ in range(_SHUFFLES))]
    found = np.array(list(map(agreement, orders)), float)
    total = _standardised(found, found[1:]).sum(axis=1)
    return float(_standardised(total, total[1:])[0])


def _centred(square: Array) -> Array:
    """Less each row's mean, so that a remote or a much-judged row alone counts for nothing."""
    others = 1 - np.eye(len(square), dtype=np.float32)
    means = (square * others).sum(axis=1) / (len(square) - 1)
    return ((square - means - means[:, None] + means.mean()) * others).astype(np.float32)


def _standardised(values: Array, usual: Array | None = None) -> Array:
    usual = values if usual is None else usual
    return (values - usual.mean(axis=0)) / (usual.std(axis=0) + 1e-9)
