"""Bayesian logistic regression on answers that may be wrong, by Laplace's approximation."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from activecc._arrays import Array, blocks

_WIDTHS = {1: 0.8, 4: 0.2}  # of the prior, with their chances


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
        return self._fitted(signals, voted)[0] if len(voted) else self

    def widened(self, signals: Array, voted: Array) -> Weights:
        """As wide as makes the votes likeliest, so that an unusual table is soon understood."""
        options = [Weights(self.mean, width**2 * self.covariance) for width in _WIDTHS]
        fits = [option._fitted(signals, voted)[1] for option in options]  # noqa: SLF001
        return options[np.argmax(np.log(list(_WIDTHS.values())) + fits)]

    def _fitted(self, signals: Array, voted: Array) -> tuple[Weights, float]:
        """With the logarithm of the votes' likelihood. It works in units of the prior's spread."""
        root = np.linalg.cholesky(self.covariance)
        first, scaled, unit = signals @ self.mean, signals @ root, np.eye(len(root))

        def misfit(shift: Array) -> tuple[float, Array]:
            odds = first + scaled @ shift
            loss = (np.logaddexp(0, odds) - np.logaddexp(0, odds + voted)).sum()
            return loss + shift @ shift / 2, shift - scaled.T @ _surprise(odds, voted)

        best = minimize(misfit, np.zeros(len(root)), jac=True, method="L-BFGS-B")
        precision = unit + (scaled.T * _curvature(first + scaled @ best.x, voted)) @ scaled
        after = Weights(self.mean + root @ best.x, root @ np.linalg.solve(precision, root.T))
        return after, -best.fun - np.linalg.slogdet(precision)[1] / 2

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
