"""Scores of a partition against the truth, their baseline, and the uncertainty of their means."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn import metrics
from sklearn.cluster import KMeans

from activecc._arrays import Array, Matrix
from activecc.measures.pairwise import pair_scores

SCORES = {"ari": "ARI", "nmi": "NMI", "rand": "Rand", "f1": "Pairwise F1"}


def score_partition(truth: Array, labels: Array) -> dict[str, float]:
    return {
        "ari": float(metrics.adjusted_rand_score(truth, labels)),
        "nmi": float(metrics.normalized_mutual_info_score(truth, labels)),
        "rand": float(metrics.rand_score(truth, labels)),
        "f1": pair_scores(truth, labels).f1,
    }


def kmeans_labels(X: Matrix, k: int, seed: int) -> Array:
    """The baseline without constraints. Large data gets one start in place of ten."""
    return KMeans(k, n_init=10 if X.shape[0] < 50_000 else 1, random_state=seed).fit(X).labels_


def margin(values: ArrayLike) -> float:
    """Half the width of Student's 95% interval for the mean; NaN for a single value."""
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return np.nan
    return float(stats.t.ppf(0.975, len(sample) - 1) * sample.std(ddof=1) / np.sqrt(len(sample)))


def mean_and_margin(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each column of `trials`."""
    return pd.DataFrame({"mean": trials.mean(), "margin": trials.apply(margin)})
