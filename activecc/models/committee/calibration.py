"""Logistic regressions that the answers keep calibrating."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from activecc._arrays import Array


@dataclass(frozen=True)
class Calibration:
    """A Gaussian belief in the `weights`, updated online by Laplace's approximation."""

    weights: Array
    precision: Array

    @classmethod
    def at(cls, weights: tuple[float, ...], prior_precision: float) -> Calibration:
        return cls(np.array(weights), prior_precision * np.eye(len(weights)))

    def log_odds(self, signals: Array) -> Array:
        return signals @ self.weights

    def learn(self, signals: Array, before: Array, after: Array) -> Calibration:
        """From cases whose chance new answers have moved from `before` to `after`.

        That move times the signals is the gradient of the answers' log likelihood, so a doubtful
        answer teaches less than a sure one.
        """
        moved = after - before
        precision = self.precision + (signals.T * moved**2) @ signals
        return Calibration(self.weights + np.linalg.solve(precision, moved @ signals), precision)
