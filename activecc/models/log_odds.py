"""Moving chances up or down together, on the scale of their log odds."""

from __future__ import annotations

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from activecc._arrays import Array

_SUREST = 0.998


def log_odds(chances: Array | float, surest: float = _SUREST) -> Array:
    """No chance counts as nearer to 1 than `surest` is, or as nearer to 0."""
    return logit(np.clip(np.asarray(chances, float), 1 - surest, surest))


def shift_to_mean(odds: Array, mean: float) -> float:
    """What must be added to all the log `odds`, for their chances to have that `mean`."""
    aim = log_odds(mean, 1 - 1e-6)
    least, most = aim - odds.max() - 1, aim - odds.min() + 1
    return float(brentq(lambda shift: expit(odds + shift).mean() - expit(aim), least, most))
