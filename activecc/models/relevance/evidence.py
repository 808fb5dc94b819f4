"""How likely the answers are under a weighting of the columns.

It predicts each answer from its pair, and not the pairs from the answers. So it is not misled by
the questions having been chosen under another weighting.
"""

from __future__ import annotations

import numpy as np
from scipy.special import logsumexp

from activecc._arrays import Array
from activecc.annotators.votes import Votes
from activecc.models.relevance.columns import Columns

_MOST_PAIRS, _MOST_WITNESSES = 300, 200
_SLIP = 0.03  # no curve is surer of an answer
_TIE = 0.02  # in typical distances; rows that are both nearer than this are about equally near
_MOST_ODDS = 20

# The chance of "same" is expit(slope × (threshold − z) + pull × coherence), for a distance of z
# standard deviations above the mean. All curves on these grids are equally likely.
_THRESHOLDS, _SLOPES, _PULLS = np.linspace(-2.4, 0.8, 9), (0.3, 1.2, 3, 8), (0, 2, 5, 12)
_LEVELS = np.linspace(-4, 3, 48)  # of z


class Evidence:
    """Of the `votes`, or of an even sample of them. Weightings come as rows of shares."""

    def __init__(self, columns: Columns, votes: Votes) -> None:
        rng, closure = np.random.default_rng(0), votes.closure
        rows, times = np.unique(votes.pairs, return_counts=True)
        # The end with fewer answers is the row that was asked about, and comes first.
        order = np.argsort(times[rows.searchsorted(votes.pairs)], axis=1, kind="stable")
        side = np.bincount(votes.pair_of, 2.0 * votes.same - 1)
        taken = rng.permutation(np.flatnonzero(side))[:_MOST_PAIRS]
        pairs, same = np.take_along_axis(votes.pairs, order, axis=1)[taken], side[taken] > 0
        witnesses = rng.permutation(rows)[:_MOST_WITNESSES]

        def apart_from(some: Array) -> Array:
            return closure.apart_among(np.r_[some, witnesses])[: len(some), len(some) :]

        # Labels and moves state little but "same", which any weighting fits that has all rows near.
        spare = pairs[same, 0][(~same).sum() :]
        rivals = apart_from(spare) * rng.random((len(spare), len(witnesses)))
        implied = np.column_stack([spare, witnesses[rivals.argmax(axis=1)]])[rivals.any(axis=1)]
        pairs, self._same = np.r_[pairs, implied], np.r_[same, np.zeros(len(implied), bool)]
        self._usual, self._gaps = columns.usual, columns.gaps(pairs)

        subjects, partners = pairs.T
        groups, is_other = closure.groups_of(partners), subjects[:, None] != witnesses
        self._is_with = is_other & (groups[:, None] == closure.groups_of(witnesses))
        self._is_apart = is_other & apart_from(partners)
        ends = zip(columns.parts(subjects), columns.parts(witnesses), strict=True)
        self._to_witnesses = np.array([_squared(a, b).ravel() for a, b in ends], np.float32)

    @property
    def is_telling(self) -> bool:
        """Answers of one kind alone show no difference between the columns."""
        return 0 < self._same.sum() < len(self._same)

    def by_distance(self, shares: Array) -> Array:
        """The log likelihood from the pairs' distances alone, which is quick."""
        cells = np.arange(len(shares))[:, None] * 2 + self._same
        cells = cells * len(_LEVELS) + self._levels(shares)
        counts = np.bincount(cells.ravel(), minlength=len(shares) * 2 * len(_LEVELS))
        odds = (np.subtract.outer(_THRESHOLDS, _LEVELS).T[..., None] * _SLOPES).reshape(
            len(_LEVELS), -1
        )
        return _averaged(counts.reshape(len(shares), -1) @ _log_chance(np.vstack([-odds, odds])))

    def with_coherence(self, shares: Array) -> Array:
        """The log likelihood from the distances and from each answer's coherence."""
        grid = np.meshgrid(_THRESHOLDS, _SLOPES, _PULLS)
        threshold, slope, pull = (values.ravel() for values in grid)
        z = _LEVELS[self._levels(shares)]
        signals = np.stack([np.ones_like(z), -z, self._coherence(shares)], axis=-1)
        signals *= np.where(self._same, 1, -1)[:, None]
        curves = np.array([slope * threshold, slope, pull], np.float32)
        return _averaged(_log_chance(signals.astype(np.float32) @ curves).sum(axis=1))

    def _levels(self, shares: Array) -> Array:
        usual, own = np.sqrt(shares @ self._usual), np.sqrt(shares @ self._gaps)
        z = (own - usual.mean(axis=1)[:, None]) / (usual.std(axis=1)[:, None] + 1e-9)
        levels = np.rint((z - _LEVELS[0]) / (_LEVELS[1] - _LEVELS[0]))
        return levels.clip(0, len(_LEVELS) - 1).astype(np.intp)

    def _coherence(self, shares: Array) -> Array:
        """How well a "same" would cohere with the other answers, from −1 to 1.

        It is high if the subject is nearer to a row that belongs with its partner than to any
        that is apart from the partner.
        """
        squares = (shares @ self._to_witnesses).reshape(len(shares), *self._is_with.shape)
        to_with = np.where(self._is_with, squares, np.inf).min(axis=2)
        to_with = np.sqrt(np.minimum(to_with, shares @ self._gaps))
        to_apart = np.sqrt(np.where(self._is_apart, squares, np.inf).min(axis=2))
        to_apart = np.where(np.isfinite(to_apart), to_apart, to_with)
        return (to_apart - to_with) / (to_apart + to_with + _TIE)


def _squared(A: Array, B: Array) -> Array:
    return ((A**2).sum(axis=1)[:, None] + (B**2).sum(axis=1) - 2 * A @ B.T).clip(0)


def _log_chance(odds: Array) -> Array:
    return np.log(_SLIP + (1 - 2 * _SLIP) / (1 + np.exp(-odds.clip(-_MOST_ODDS, _MOST_ODDS))))


def _averaged(by_curve: Array) -> Array:
    return logsumexp(by_curve, axis=1) - np.log(by_curve.shape[1])
