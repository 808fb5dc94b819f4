"""How often a spot check's intervals hold the truth, and how wide they are."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics.cluster import pair_confusion_matrix

from activecc._arrays import Array
from activecc.experiments.benchmark_data import Datasets
from activecc.experiments.workers import run_all
from activecc.measures.accuracy import estimate
from activecc.oracles import LabelOracle
from activecc.session import Session
from activecc.session.accuracy import tally
from activecc.session.events import SpotCheck

_ANSWERS, _CHECKS = 25, 20  # for each session


def _truths(y: Array, rng: np.random.Generator) -> dict[str, Array]:
    """The classes that the model has learnt, and others, about which it is wrong unawares."""
    return {
        "as learnt": y,
        "a sixth shuffled": np.where(rng.random(len(y)) < 1 / 6, rng.permutation(y), y),
        "joined in twos": rng.permutation(y.max() + 1)[y] // 2,
        "all shuffled": rng.permutation(y),
    }


def _checks(X: Array, y: Array, size: int, seed: int) -> pd.DataFrame:
    session = Session(X, random_state=seed).run(LabelOracle(y), _ANSWERS)
    labels, truths, rows = session.labels(), _truths(y, np.random.default_rng(seed)), []
    for _ in range(_CHECKS):
        session.spot_check(size)
        check = session.undo()
        assert isinstance(check, SpotCheck)
        for name, truth in truths.items():
            judged, same = tally(check, ((n, truth[i] == truth[j]) for i, j, n in check.pairs))
            precision, recall = estimate(check.strata, judged, same, check.known)
            (_, false), (missed, found) = pair_confusion_matrix(truth, labels)
            rows.append(
                {
                    "classes": name,
                    "precision held": precision.low <= found / (found + false) <= precision.high,
                    "recall held": recall.low <= found / (found + missed) <= recall.high,
                    "precision width": precision.high - precision.low,
                    "recall width": recall.high - recall.low,
                }
            )
    return pd.DataFrame(rows)


def intervals(datasets: Datasets, size: int, seeds: int, jobs: int) -> pd.DataFrame:
    """The means over all data sets, for each kind of true classes."""
    tasks = [partial(_checks, *data, size, n) for data in datasets.values() for n in range(seeds)]
    return pd.concat(run_all(tasks, jobs, "Sessions")).groupby("classes", sort=False).mean()
