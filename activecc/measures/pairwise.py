"""Measures that need only what is said of pairs of rows, and no distances."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from sklearn.metrics import pair_confusion_matrix

from activecc._arrays import Array


class PairScores(NamedTuple):
    precision: float
    recall: float
    f1: float

    def __str__(self) -> str:
        return (
            f"Against the truth, over all pairs: precision {self.precision:.3f}, "
            f"recall {self.recall:.3f}, F1 {self.f1:.3f}."
        )


def pair_scores(truth: Array, labels: Array) -> PairScores:
    """Of the rows whose `truth` is not negative. A share of no pairs at all is 1."""
    is_known = truth >= 0
    counts = pair_confusion_matrix(truth[is_known], labels[is_known])
    (_, false), (missed, found) = counts.tolist()
    wrong = false, missed, (false + missed) / 2
    return PairScores(*(found / (found + n) if found + n else 1.0 for n in wrong))


def agreement(p_same: Array, same: Array) -> tuple[float, tuple[float, float]]:
    """The mean chance of the answers `same`; and its mean and deviation, were they shuffled."""
    if not (n := len(same)):
        return 0.0, (0.0, 0.0)
    lean, said = 2.0 * p_same - 1, 2.0 * same - 1
    deviation = lean.std() * said.std() / np.sqrt(max(n - 1, 1)) / 2
    return (1 + float(lean @ said) / n) / 2, ((1 + lean.mean() * said.mean()) / 2, deviation)
