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
        "offset": 3.4,
        "thin": -15.0,
        "copies": 8.0,
        "lacking": -5.2,
        "evidence": 1.1,
        "equal_columns": 0.8,
        "neighbours": 1.8,
        "other_numbers": -1.3,
        "model_number": 1.7,
        "other_model_number": -1.6,
        "other_date": -3.6,
        "other_codes": -8.0,
        "other_name": -1.1,
        "other_words": -1.3,
    },
    clear=5,
    plenty=0.05,
    steepness=4,
)
ACROSS_LISTS = Usual(
    {
        "offset": 3.0,
        "thin": -15.0,
        "copies": 4.0,
        "lacking": -2.4,
        "other_numbers": -2.2,
        "model_number": 2.4,
        "other_model_number": -0.7,
        "other_date": -4.7,
        "other_codes": -7.8,
        "other_name": -2.1,
        "behind": 9.4,
        "ahead": 4.8,
        "words_behind": 7.7,
        "words_ahead": 4.8,
        "columns_ahead": 4.0,
    },
    clear=0,
    plenty=1,
    steepness=2,
)

_RAREST = 0.002  # the least share of rows that is taken to have a match
_SPREADS = {"offset": 2.0, "thin": 0.1, "copies": 0.1}
_SPREAD, _SPREAD_OF_LIKENESS, _SPREAD_OF_EQUALITY = 2.0, 2.0, 1.0
_SCARCITY_IN_DOUBT = 0.5
_TEMPERATURE = 1.0


def prior_of(comparison: Comparison, pairs: Array, least_share: float = 0) -> Weights:
    """At least that share of the rows is taken to have a match, whatever the table shows."""
    names, signals, table = comparison.names, comparison.first, comparison.table
    usual = IN_ONE_LIST if table.sources is None else ACROSS_LISTS
    mean = np.array([usual.weights.get(name, 0.0) for name in names])
    odds, offset = signals @ mean.astype(np.float32), names.index("offset")
    best = np.full(len(table), -np.inf, np.float32)
    np.maximum.at(best, pairs.ravel(), odds.repeat(2))
    share = max(least_share, expit(best - usual.clear).mean(dtype=float)) + _RAREST
    scarcity = usual.steepness * np.log(share / (share + usual.plenty))
    mean[offset] += scarcity

    spreads = np.array([_SPREADS.get(name, _SPREAD) for name in names])
    spreads[offset + 1 :] = [_SPREAD_OF_LIKENESS, _SPREAD_OF_EQUALITY] * len(table.fields)
    spreads[offset] = np.hypot(spreads[offset], _SCARCITY_IN_DOUBT * scarcity)
    # Doubt about a weight turns the boundary about the typical doubtful pair, and does not move it.
    nearness = np.exp(-np.abs(odds + np.float32(scarcity / 2)) / 2)
    basis = np.eye(len(names))
    basis[offset] = -(nearness @ signals) / max(nearness.sum(), 1e-30)
    basis[offset, offset] = 1
    return Weights(mean * _TEMPERATURE, (basis * spreads**2) @ basis.T)
