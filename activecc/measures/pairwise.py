"""Precision, recall and F1 over all pairs of rows, against a known truth."""

from __future__ import annotations

from typing import NamedTuple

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
