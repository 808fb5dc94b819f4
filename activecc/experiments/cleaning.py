"""How well `prune` finds the false constraints that are planted in a set."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, f1_score, roc_auc_score

from activecc._arrays import Array
from activecc.cluster import PCKMeans
from activecc.constraints import ConstraintSet
from activecc.experiments.benchmark_data import Datasets
from activecc.experiments.sampling import random_constraints
from activecc.experiments.workers import run_all
from activecc.pruning import prune

OF_EACH_TYPE, FALSE_ONE_IN = 150, 10
_DRAWN = 20_000


def _planted(y: Array, seed: int) -> tuple[ConstraintSet, Array]:
    """True constraints, as many of each type, and a mask of those to turn round."""
    drawn = random_constraints(y, min(_DRAWN, len(y) * (len(y) - 1) // 2), seed)
    drawn = drawn[np.random.default_rng(seed).permutation(len(drawn))]
    true = drawn[drawn.must_link][:OF_EACH_TYPE] + drawn[~drawn.must_link][:OF_EACH_TYPE]
    return true, np.arange(len(true)) % FALSE_ONE_IN == 0


def _scores(X: Array, y: Array, seed: int) -> dict[str, float]:
    true, false = _planted(y, seed)
    spoilt = ConstraintSet.from_pairs(true.pairs, true.must_link ^ false)
    result = prune(X, spoilt, random_state=seed)
    scores = {
        "AUC": roc_auc_score(false, result.suspicion),
        "precision": false[np.argsort(-result.suspicion)[: false.sum()]].mean(),
        "F1": f1_score(false, result.is_dropped),
        "clean kept": 1 - prune(X, true, random_state=seed).is_dropped.mean(),
    }
    for name, given in (("spoilt", spoilt), ("pruned", result.kept), ("true", true)):
        labels = PCKMeans(y.max() + 1, random_state=seed).fit(X, constraints=given).labels_
        scores[f"ARI {name}"] = adjusted_rand_score(y, labels)
    return scores


def planted_mistakes(datasets: Datasets, seeds: int, jobs: int) -> pd.DataFrame:
    """Each data set's mean scores."""
    names = [name for name in datasets for _ in range(seeds)]
    tasks = [partial(_scores, *datasets[name], n % seeds) for n, name in enumerate(names)]
    found = pd.DataFrame(run_all(tasks, jobs, "Constraint sets"), pd.Index(names, name="data"))
    return found.groupby("data", sort=False).mean()
