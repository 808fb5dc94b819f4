"""How likely the answers are under a weighting of the columns.

It predicts each answer from its pair, and not the pairs from the answers. So it is not misled by
the questions having been chosen under another weighting.
"""

from __future__ import annotations

from functools import cache

import numpy as np
from scipy import sparse
from scipy.special import expit

from activecc._arrays import Array
from activecc.models.relevance.cases import Cases
from activecc.models.relevance.columns import Columns

# Questions get harder as a weighting proves right. So each stage, twice as long as the last, has
# a curve of its own, or the late answers would undo what the early ones have shown.
_FIRST_STAGE = 40
_SLIP = 0.03  # no curve is surer of an answer
_NEGLIGIBLE = 40  # nats; this keeps float32 clear of denormal numbers, which are slow
_TIE = 0.02  # in typical distances; rows that are both nearer than this are about equally near

# The chance of "same" is expit(slope × (threshold − z) + pull × coherence), for a distance of z
# standard deviations above the mean. All curves on these grids are equally likely.
_THRESHOLDS = np.sinh(np.linspace(-2.5, 0.75, 12))  # among many classes, a match lies far out
_SLOPES, _PULLS = np.array([0.3, 1.2, 3, 8]), np.array([0, 2, 5, 12])
# Both signals are rounded to levels, so that one product with a table gives all curves' likelihood.
_Z_LEVELS = np.linspace(-2.8, 1.6, 31)  # of the distance's arsinh
_ROOT_LEVELS = np.linspace(-1, 1, 15)  # of the coherence's root, since most values are small


class Evidence:
    """Unless `coherent`, only the distances count."""

    def __init__(self, columns: Columns, cases: Cases, coherent: bool) -> None:
        self._same, self._usual, self._gaps = cases.same, columns.usual, columns.gaps(cases.pairs)
        stage = np.log2(1 + cases.asked_at / _FIRST_STAGE).astype(int)
        self._stages = [stage == n for n in np.unique(stage)]
        at, to = np.nonzero(np.vstack([cases.is_with, cases.is_apart]) & coherent)
        self._witnessed, self._starts = np.unique(at, return_index=True)
        ends = zip(columns.parts(cases.pairs[:, 0]), columns.parts(cases.witnesses), strict=True)
        cells = at % len(cases.pairs), to
        self._to_witnesses = np.array([_squared(a, b)[cells] for a, b in ends], np.float32)

    @property
    def effort(self) -> int:
        """About how many numbers one weighting takes."""
        return self._to_witnesses.shape[1] + 4 * (self._gaps.shape[1] + self._usual.shape[1])

    def log_likelihood(self, weightings: Array, *, quick: bool = False) -> Array:
        """For each row of shares. A `quick` look leaves out the coherence."""
        usual, own = np.sqrt(weightings @ self._usual), np.sqrt(weightings @ self._gaps)
        mean, spread = usual.mean(axis=1)[:, None], usual.std(axis=1)[:, None] + 1e-9
        z = (own - mean) / spread
        # If these columns decide the groups, rows that are equal in them belong together.
        is_possible = (-mean / spread < _THRESHOLDS).repeat(len(_SLOPES) * len(_PULLS), axis=1)
        coherence = np.zeros_like(own) if quick else self._coherence(weightings, own)
        root = np.sign(coherence) * np.sqrt(np.abs(coherence))
        cells = (self._same * len(_Z_LEVELS) + _level(np.arcsinh(z), _Z_LEVELS)) * len(_ROOT_LEVELS)
        cells += _level(root, _ROOT_LEVELS)
        return np.sum([_averaged(cells[:, stage], is_possible) for stage in self._stages], axis=0)

    def _coherence(self, weightings: Array, own: Array) -> Array:
        """How well a "same" would cohere with the other answers, from −1 to 1.

        It is high if the subject is nearer to a row that belongs with its partner than to any
        that is apart from the partner.
        """
        nearest = np.full((len(own), 2 * own.shape[1]), np.inf, np.float32)
        squares = weightings @ self._to_witnesses
        nearest[:, self._witnessed] = np.minimum.reduceat(squares, self._starts, axis=1)
        to_with, to_apart = np.split(np.sqrt(nearest), 2, axis=1)
        to_with = np.minimum(to_with, own)
        to_apart = np.where(np.isfinite(to_apart), to_apart, to_with)
        return (to_apart - to_with) / (to_apart + to_with + _TIE)


def _squared(A: Array, B: Array) -> Array:
    return ((A**2).sum(axis=1)[:, None] + (B**2).sum(axis=1) - 2 * A @ B.T).clip(0)


def _level(values: Array, levels: Array) -> Array:
    steps = np.rint((values - levels[0]) / (levels[1] - levels[0]))
    return steps.clip(0, len(levels) - 1).astype(np.intp)


def _averaged(cells: Array, is_possible: Array) -> Array:
    """The log of each weighting's mean likelihood over the curves that are possible for it."""
    table, starts = _log_chances(), np.arange(len(cells) + 1) * cells.shape[1]
    counts = np.ones(cells.size, np.float32), cells.ravel(), starts
    by_curve = sparse.csr_array(counts, shape=(len(cells), len(table))) @ table
    best = by_curve.max(axis=1, where=is_possible, initial=-np.inf)
    ratios = np.exp((by_curve - best[:, None]).clip(-_NEGLIGIBLE, 0))
    return best + np.log((ratios * is_possible).sum(axis=1) / is_possible.sum(axis=1))


@cache
def _log_chances() -> Array:
    """For each answer and each two levels, under each curve."""
    signals = np.array([-1, 1]), np.sinh(_Z_LEVELS), _ROOT_LEVELS * np.abs(_ROOT_LEVELS)
    sign, z, coherence, threshold, slope, pull = np.ix_(*signals, _THRESHOLDS, _SLOPES, _PULLS)
    chance = expit(sign * (slope * (threshold - z) + pull * coherence))
    table = np.log(_SLIP + (1 - 2 * _SLIP) * chance).astype(np.float32)
    return table.reshape(np.prod(table.shape[:3]), -1)
