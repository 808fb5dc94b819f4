"""Bayesian logistic regression on answers that may be wrong, by Laplace's approximation."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from activecc._arrays import Array, blocks

_ROUNDS, _TOLERANCE = 100, 1e-3


@dataclass(frozen=True)
class Weights:
    """A Gaussian belief about the signals' weights."""

    mean: Array
    covariance: Array

    def odds(self, signals: Array) -> Array:
        """The log odds of "same", nearer to 0 where the weights are in doubt (MacKay 1992)."""
        found = np.empty(len(signals))
        for part in blocks(*signals.shape):
            some = signals[part].astype(float)
            found[part] = _moderated(some @ self.mean, self.variance(some))
        return found

    def variance(self, signals: Array) -> Array:
        return np.einsum("ij,ij->i", signals @ self.covariance, signals)

    def given(self, signals: Array, voted: Array) -> Weights:
        """After votes that add `voted` to the log odds of the pairs with these signals."""
        if not len(voted):
            return self
        mean, precision = self.mean, np.linalg.inv(self.covariance)
        for _ in range(_ROUNDS):
            odds = signals @ mean
            slope = signals.T @ _surprise(odds, voted) - precision @ (mean - self.mean)
            # Jaakkola and Jordan's bound on the curvature, with which no step overshoots.
            bound = np.tanh(odds / 2 + 1e-9) / (2 * odds + 4e-9)
            step = np.linalg.solve(precision + (signals.T * bound) @ signals, slope)
            mean = mean + step
            if np.abs(signals @ step).max() < _TOLERANCE:
                break
        curvature = _curvature(signals @ mean, voted)
        return Weights(mean, np.linalg.inv(precision + (signals.T * curvature) @ signals))

    def left_out_odds(self, signals: Array, voted: Array) -> Array:
        """For each pair that it was `given`, the odds after one Newton step without that pair."""
        odds, variance = signals @ self.mean, self.variance(signals)
        variance = variance / (1 - _curvature(odds, voted) * variance).clip(1e-6)
        return _moderated(odds - variance * _surprise(odds, voted), variance)


def _moderated(odds: Array, variance: Array) -> Array:
    return odds / np.sqrt(1 + np.pi * variance / 8)


def _surprise(odds: Array, voted: Array) -> Array:
    return expit(odds + voted) - expit(odds)


def _curvature(odds: Array, voted: Array) -> Array:
    before, after = expit(odds), expit(odds + voted)
    return (before * (1 - before) - after * (1 - after)).clip(0)
