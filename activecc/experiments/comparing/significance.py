"""Paired tests between methods, corrected for their number."""

from __future__ import annotations

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from activecc._arrays import Array

LEVEL = 0.05
TEST_COLUMNS = ["first", "second", "difference", "n", "test", "p", "p_holm"]
_DIGITS = 12  # beyond these, two scores differ by rounding alone


def paired_tests(scores: pd.DataFrame, test: str) -> pd.DataFrame:
    """Two-sided tests, "t" or "wilcoxon", between all columns, paired by row, as one family."""
    rows = []
    for first, second in combinations(scores.columns, 2):
        gaps = (scores[first] - scores[second]).round(_DIGITS).to_numpy()
        rows.append([first, second, gaps.mean(), len(gaps), test, _p_value(gaps, test)])
    tests = pd.DataFrame(rows, columns=TEST_COLUMNS[:-1])
    return tests.assign(p_holm=holm(tests["p"].to_numpy(float)))


def _p_value(gaps: Array, test: str) -> float:
    if len(gaps) < 2:
        return np.nan
    if not gaps.any():
        return 1.0
    if test == "wilcoxon":
        return float(stats.wilcoxon(gaps).pvalue)
    return float(stats.ttest_1samp(gaps, 0).pvalue) if np.ptp(gaps) else 0.0


def holm(p_values: Array) -> Array:
    """Holm's step-down adjustment: the least level at which each test would still reject."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def mean_ranks(scores: pd.DataFrame) -> pd.Series:
    """Each column's mean rank within the rows. The highest has rank 1, and ties share theirs."""
    return scores.round(_DIGITS).rank(axis=1, ascending=False).mean()
