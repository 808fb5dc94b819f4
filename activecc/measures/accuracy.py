"""Pairwise precision and recall from a stratified sample of pairs, and how to spread that sample.

Each stratum has its own rate of "same". The rates' log odds have a wide Gaussian prior, in which
the strata inform each other, so a stratum with few answers or none is still accounted for.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit, softmax

from activecc._arrays import Array

_TAIL = 0.05  # on each side of an interval
_DRAWS = 8_000
_EVEN_SHARE = 0.4  # of the questions go where the pairs are, whatever the model believes
REMOTE = 0.0  # the chance of the pairs among which the model expects nothing, and no check finds it
_REMOTE_MATCHES = 0.01  # that are usual among them, for each pair within clusters
_REMOTE_SD = 1.0
_GUARD = 0.1  # their part in the even share, in case the model is far out
_REACH = 500  # times the pairs within clusters: the rank beyond which the rate's fall is settled


class Stratum(NamedTuple):
    """`size` pairs, `within` clusters or across, and the model's mean `chance` of "same".

    Those across clusters come in the model's order, the likeliest first.
    """

    within: bool
    size: int
    chance: float


class Known(NamedTuple):
    """Counts of the pairs that were answered beforehand, which are in no stratum."""

    found: int = 0
    false: int = 0
    missed: int = 0


@dataclass(frozen=True)
class Interval:
    """A share's `estimate`, and its 90% interval from `low` to `high`."""

    estimate: float
    low: float
    high: float


def allocate(strata: Sequence[Stratum], available: Array, count: int) -> Array:
    """The questions for each stratum: one by one, to where they narrow the two intervals most."""
    within, sizes, chances = _columns(strata)
    mean, covariance = _prior(within, sizes, chances)
    variance = covariance.diagonal()
    # The usual approximation of the mean rate is far too high where matches are rare.
    rates = np.minimum(expit(mean / np.sqrt(1 + np.pi / 8 * variance)), np.exp(mean + variance / 2))
    information = rates * (1 - rates)
    found, missed = (sizes * rates)[within].sum(), (sizes * rates)[~within].sum()
    near = within | (chances > REMOTE)
    totals = np.where(within, sizes[within].sum(), sizes[near & ~within].sum())
    shares = np.where(near, sizes / totals.clip(1), _GUARD)
    of_recall = sizes * np.where(within, missed, -found) / max(found + missed, 1) ** 2
    gradients = information * np.array([shares * within, of_recall])
    asked = np.zeros(len(sizes), int)
    for turn in range(min(count, available.sum())):
        if turn * _EVEN_SHARE % 1 < _EVEN_SHARE:
            gain = shares / (asked + 0.5)
        else:
            moved = gradients @ covariance
            spreads = np.sqrt((moved * gradients).sum(axis=1)) + 1e-12
            gain = (1 / spreads) @ moved**2 / (covariance.diagonal() + 1 / information)
        best = np.where(asked < available, gain, -1).argmax()
        asked[best] += 1
        column = covariance[best]
        covariance = covariance - np.outer(column, column) / (column[best] + 1 / information[best])
    return asked


def estimate(
    strata: Sequence[Stratum], judged: Array, same: Array, known: Known
) -> tuple[Interval, Interval]:
    """Precision and recall, after so many of each stratum's pairs were `judged`, and `same`.

    A share of no pairs at all is 1.
    """
    rng = np.random.default_rng(0)
    within, sizes, chances = _columns(strata)
    log_odds, weights = _posterior(*_prior(within, sizes, chances), judged, same, rng)
    # Only the pairs that nobody has judged are in doubt.
    matches = same + rng.binomial(sizes - judged, expit(log_odds))
    found = known.found + matches[:, within].sum(axis=1)
    missed = known.missed + matches[:, ~within].sum(axis=1)
    together = known.found + known.false + sizes[within].sum()
    any_found = known.found + same[within].sum() > 0

    def interval(whole: Array, any_wrong: bool, is_trivial: bool) -> Interval:
        shares = np.where(whole > 0, found / np.maximum(whole, 1), 1.0)
        order = shares.argsort()
        at = np.searchsorted(weights[order].cumsum(), [0.5, _TAIL, 1 - _TAIL])
        middle, low, high = shares[order[at]].tolist()
        # An end of the scale stays possible until an answer rules it out.
        low = low if any_found or is_trivial else 0.0
        return Interval(middle, low, high if any_wrong else 1.0)

    return (
        interval(together, known.false + (judged - same)[within].sum() > 0, not together),
        interval(found + missed, known.missed + same[~within].sum() > 0, bool(within.all())),
    )


def _columns(strata: Sequence[Stratum]) -> tuple[Array, Array, Array]:
    within, sizes, chances = np.array(strata, float).reshape(-1, 3).T
    return within > 0, sizes.astype(np.int64), chances


def _prior(within: Array, sizes: Array, chances: Array) -> tuple[Array, Array]:
    """The mean and the covariance of the log odds. The model's chances count for about half."""
    scale = max(sizes[within].sum(), 1)
    rank = (np.cumsum(sizes * ~within) - sizes / 2).clip(0) / scale
    # Across clusters, the rate tends to fall as the inverse of a pair's rank.
    usual = 0.04 / (rank + 0.2)
    believed = np.clip(chances, usual**1.25 / 2, 0.7)
    mean = np.where(
        within, 0.5 + 0.6 * logit(chances.clip(0.03, 0.97)), (logit(believed) + np.log(usual)) / 2
    )
    is_remote = ~within & (chances == REMOTE)
    mean = np.where(is_remote, np.log(_REMOTE_MATCHES * scale / sizes.clip(scale)), mean)
    # What may be otherwise: all of it, either side, how fast the rate falls, and each stratum.
    tilt = np.log(rank.clip(0.05, _REACH)) + 0.4
    factors = np.array([np.where(within, 1, -1), 1.7 * within, 1.1 * ~within, tilt * ~within / 4.4])
    # Two clusters of one class put all their matches into one or two of the strata across.
    own = np.where(within, 0.7, np.where(is_remote, _REMOTE_SD, 1.0))
    return mean, factors.T @ factors + np.diag(own**2)


def _posterior(
    mean: Array, covariance: Array, judged: Array, same: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Draws of the log odds with their weights, by importance sampling round the mode."""
    precision, mode = np.linalg.inv(covariance), mean
    for _ in range(50):
        rates = expit(mode)
        curvature = precision + np.diag(judged * rates * (1 - rates))
        step = np.linalg.solve(curvature, same - judged * rates - precision @ (mode - mean))
        mode = mode + step / np.abs(step).max(initial=1)
    # A little wider than Laplace's approximation, since a rate near 0 or 1 has a long tail.
    noise = rng.standard_normal((_DRAWS, len(mean)))
    draws = mode + 1.2 * noise @ np.linalg.inv(np.linalg.cholesky(curvature))
    surprise = ((draws - mean) @ precision * (draws - mean)).sum(axis=1)
    log_likelihood = draws @ same + log_expit(-draws) @ judged
    return draws, softmax(log_likelihood + ((noise**2).sum(axis=1) - surprise) / 2)
