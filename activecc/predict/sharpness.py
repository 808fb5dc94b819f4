"""Temperature scaling of the predictor's chances.

Between its landmarks the regression falls back toward the mean, so that among many clusters a new
row that is plainly in one may get only half of the probability.
"""

from __future__ import annotations

import numpy as np
from scipy import linalg
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.metrics.pairwise import euclidean_distances

from activecc._arrays import Array
from activecc.models.log_odds import log_odds, shift_to_mean
from activecc.models.predictor import Predictor

_RIDGE = 1e-3
_MOST_SHARPNESS = 4.0
_LEAST_CHANCE = 1e-3


def sharpened(chances: Array, sharpness: float) -> Array:
    return softmax(_logits(chances, sharpness), axis=1)


def fit_sharpness(predictor: Predictor, confidence: float) -> tuple[float, float]:
    """The power that best gives each landmark its own chances back, when it is left out.

    Also what the likeliest cluster's log odds must lose, so that new rows are on average no surer
    than the `confidence` in the clusters that the predictor has learned.
    """
    points, mean = predictor.points.astype(float), predictor.weights[-1]
    kernel = np.exp(-euclidean_distances(points))
    own = kernel @ predictor.weights[:-1]
    precision = linalg.inv(kernel + _RIDGE * np.eye(len(kernel)))
    left_out = mean + own - precision @ own / precision.diagonal()[:, None]
    targets = (mean + own).clip(0, 1)

    def loss(sharpness: float) -> float:
        return -(targets * log_softmax(_logits(left_out, sharpness), axis=1)).sum()

    sharpness = float(minimize_scalar(loss, bounds=(1, _MOST_SHARPNESS), method="bounded").x)
    likeliest = log_odds(sharpened(left_out, sharpness).max(axis=1))
    return sharpness, max(0.0, -shift_to_mean(likeliest, confidence))


def _logits(chances: Array, sharpness: float) -> Array:
    return sharpness * np.log(chances.clip(_LEAST_CHANCE))
