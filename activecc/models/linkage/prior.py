"""What is believed of the signals' weights before any answer. docs/method.md has their origin."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from activecc._arrays import Array
from activecc.models.linkage.regression import Weights
from activecc.models.linkage.signals import Comparison


class Usual(NamedTuple):
    """The signals' `weights`, and how the odds fall in a table that shows few clear matches.

    Attributes
    ----------
    clear : the log odds from which a match is clear
    plenty : the share of rows with one, above which more of them change little
    steepness : what the odds lose for each unit by which the logarithm of that share falls below
    """

    weights: dict[str, float]
    clear: float
    plenty: float
    steepness: float


IN_ONE_LIST = Usual(
    {
        "offset": 1.0,
        "lacking": -9.0,
        "equal_columns": 6.0,
        "neighbours": 7.0,
        "model_number": 4.5,
        "other_model_number": -2.5,
        "other_date": -5.0,
        "same_date": 8.0,
        "other_codes": -17.5,
        "other_name": -1.5,
        "other_words": -2.0,
    },
    clear=7.5,
    plenty=0.05,
    steepness=8,
)
ACROSS_LISTS = Usual(
    {
        "offset": 5.5,
        "lacking": -5.5,
        "other_numbers": -2.5,
        "model_number": 4.0,
        "other_model_number": -2.0,
        "other_date": -7.0,
        "same_date": 6.0,
        "other_codes": -7.0,
        "other_name": -2.0,
        "behind": 19.5,
        "ahead": 6.5,
        "words_behind": 13.0,
        "words_ahead": 2.0,
        "columns_ahead": 8.5,
    },
    clear=8.5,
    plenty=0.3,
    steepness=5.5,
)

# No answers on other pairs outweigh these: copies are one thing, unless they say next to nothing.
_FIXED = {"copies": 50.0, "thin": -120.0}
_RAREST = 0.002  # the least share of rows that is taken to have a match
_NEAR = 3.0  # log odds from the boundary
# Standard deviations. What each column is worth differs most from one table to the next.
_SPREAD, _OF_OFFSET, _OF_FIXED, _OF_A_COLUMN = 1.0, 1.5, 0.01, (3.0, 1.5)


def prior_of(comparison: Comparison, pairs: Array, least_share: float = 0) -> Weights:
    """At least that share of the rows is taken to have a match, whatever the table shows."""
    names, signals, table = comparison.names, comparison.first, comparison.table
    usual = IN_ONE_LIST if table.sources is None else ACROSS_LISTS
    mean = np.array([(usual.weights | _FIXED).get(name, 0.0) for name in names])
    odds, offset = signals @ mean.astype(np.float32), names.index("offset")
    best = np.full(len(table), -np.inf, np.float32)
    np.maximum.at(best, pairs.ravel(), odds.repeat(2))
    share = (
        max(least_share, (1 + expit(best - usual.clear).sum(dtype=float)) / len(table)) + _RAREST
    )
    scarcity = usual.steepness * np.log(share / (share + usual.plenty))
    mean[offset] += scarcity

    spreads = np.array([_OF_FIXED if name in _FIXED else _SPREAD for name in names])
    spreads[offset:] = [_OF_OFFSET, *_OF_A_COLUMN * len(table.fields)]
    # Doubt about a weight turns the boundary about the typical doubtful pair, and does not move it.
    nearness = np.exp(-np.abs(odds + np.float32(scarcity / 2)) / _NEAR)
    basis = np.eye(len(names))
    basis[offset] = -(nearness @ signals) / max(nearness.sum(), 1e-30)
    basis[offset, offset] = 1
    return Weights(mean, (basis * spreads**2) @ basis.T)
