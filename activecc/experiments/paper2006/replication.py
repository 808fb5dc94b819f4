"""The experiment of Wagstaff, Basu and Davidson (2006): Tables 1 and 2, and their claim."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import rand_score

from activecc._arrays import Array, check_count
from activecc.cluster import COPKMeans, MKMeans, MPCKMeans, PCKMeans
from activecc.errors import InputError
from activecc.experiments.sampling import random_constraints
from activecc.experiments.workers import run_all
from activecc.features.bundled import load_dataset
from activecc.measures import coherence, informativeness
from activecc.measures.agreement import KINDS

PAPER_DATA = ["glass", "ionosphere", "iris", "wine"]
SET_SIZE = 25
ALGORITHMS: dict[str, Any] = {
    "CKM": COPKMeans,
    "PKM": partial(PCKMeans, penalty=1.0),
    "MKM": MKMeans,
    "MPKM": MPCKMeans,
}

# The paper's own figures, a row for each of PAPER_DATA.
_PAPER_ACCURACY = pd.DataFrame(
    {
        "min": [66.3, 56.6, 83.6, 67.4],
        "mean": [70.3, 59.3, 88.2, 70.8],
        "max": [74.0, 62.6, 93.4, 74.5],
        "unconstrained": [69.0, 58.6, 84.7, 70.2],
    },
    PAPER_DATA,
)
_PAPER_GAIN = [
    [1.3, 25.2, 17.0, 28.3],
    [0.7, -1.0, 0.0, -1.0],
    [3.5, 4.0, 5.5, 2.9],
    [0.6, 0.4, -1.9, -2.6],
]
_PAPER_INFORMATIVENESS = [
    [0.28, 0.44, 0.51, 0.50],
    [0.41, 0.41, 0.42, 0.42],
    [0.12, 0.12, 0.11, 0.11],
    [0.30, 0.27, 0.06, 0.06],
]
PAPER = {
    "accuracy": _PAPER_ACCURACY,
    "gain": pd.DataFrame(_PAPER_GAIN, PAPER_DATA, list(ALGORITHMS)),
    "informativeness": pd.DataFrame(_PAPER_INFORMATIVENESS, PAPER_DATA, list(ALGORITHMS)),
    "coherence": pd.DataFrame({"paper's COH": [0.70, 0.65, 0.94, 0.77]}, PAPER_DATA),
}


@dataclass(frozen=True)
class Replication:
    """What `replicate` returns. Its methods give the paper's tables.

    Attributes
    ----------
    trials : DataFrame
        A row for each data set, constraint set and algorithm. The Rand index is in percent.

    Examples
    --------
    >>> from activecc.experiments import replicate
    >>> replicate(n_sets=2).informativeness().loc["wine"].round(2).to_dict()
    {'CKM': 0.26, 'PKM': 0.26, 'MKM': 0.1, 'MPKM': 0.1}
    """

    trials: pd.DataFrame

    def accuracy(self) -> pd.DataFrame:
        """Table 1: COP-KMeans's Rand index. The extremes are over all starts."""
        by_data = self.trials[self.trials["algorithm"] == "CKM"].groupby("data")
        table = by_data["rand"].agg(["min", "mean", "max"])
        return table.assign(unconstrained=by_data["unconstrained"].mean())

    def gain(self) -> pd.DataFrame:
        """Table 2, left: the mean gain in Rand points over the same start without constraints."""
        return self._by_algorithm("gain")

    def informativeness(self) -> pd.DataFrame:
        """Table 2, middle."""
        return self._by_algorithm("informativeness")

    def coherence(self) -> pd.DataFrame:
        """Table 2, right, in each kind."""
        return self.trials.groupby("data")[list(KINDS)].mean()

    def prediction(self) -> pd.DataFrame:
        """Spearman's correlation of each measure with a set's gain, among the sets of one start.

        "both" is the mean rank by informativeness and graded coherence, as `rank_sets` uses it.
        """
        keys = [self.trials[key] for key in ("data", "algorithm", "start")]
        ranks = self.trials[["gain", "informativeness", *KINDS]].round(9).groupby(keys).rank()
        ranks -= ranks.groupby(keys).transform("mean")
        ranks["both"] = ranks["informativeness"] + ranks["graded"]
        return ranks.groupby(keys[:2], sort=False).corr().xs("gain", level=-1).drop(columns="gain")

    def _by_algorithm(self, column: str) -> pd.DataFrame:
        return self.trials.pivot_table(column, "data", "algorithm")[list(ALGORITHMS)]


def replicate(
    n_sets: int = 1_000, *, n_starts: int | None = None, jobs: int = 1, seed: int = 0
) -> Replication:
    """Cluster the paper's four data sets, unscaled, under random sets of 25 true constraints.

    Parameters
    ----------
    n_sets : int
        Constraint sets for each data set.
    n_starts : int, optional
        The sets are shared out among this many starts from random rows; by default five sets a
        start. Each start is fixed for its sets, for all algorithms and for the unconstrained runs.
    jobs : int
        The number of processes; -1 is one for each core.
    seed : int
        The seed of all that is drawn.

    Examples
    --------
    >>> from activecc.experiments import replicate
    >>> replicate(n_sets=2).accuracy()[["mean", "unconstrained"]].round(1)
                mean  unconstrained
    data
    glass       72.5           71.9
    ionosphere  58.3           58.9
    iris        89.2           72.0
    wine        69.4           69.2
    """
    check_count(n_sets, "n_sets")
    n_starts = max(1, n_sets // 5) if n_starts is None else check_count(n_starts, "n_starts")
    if n_starts > n_sets:
        raise InputError(f"{n_sets} sets cannot be shared among {n_starts} starts. Ask for fewer.")
    check_count(seed, "seed", least=0)
    tasks = []
    for name in PAPER_DATA:
        X, y = load_dataset(name)
        for start, sets in enumerate(np.array_split(np.arange(n_sets), n_starts)):
            tasks.append(partial(_from_one_start, name, X, y, start, sets.tolist(), seed))
    rows = run_all(tasks, jobs, "Replicating")
    return Replication(pd.DataFrame([row for some in rows for row in some]))


def _from_one_start(
    name: str, X: Array, y: Array, start: int, sets: list[int], seed: int
) -> list[dict[str, Any]]:
    rng, k = np.random.default_rng([seed, PAPER_DATA.index(name), start]), int(y.max()) + 1
    centres = rng.choice(np.unique(X, axis=0), k, replace=False)
    models = {algorithm: make(k, init=centres) for algorithm, make in ALGORITHMS.items()}
    alone = {algorithm: model.fit_predict(X) for algorithm, model in models.items()}
    before = {algorithm: 100 * rand_score(y, labels) for algorithm, labels in alone.items()}
    rows = []
    for number in sets:
        constraints = random_constraints(y, SET_SIZE, rng)
        coherences = {kind: coherence(X, constraints, kind) for kind in KINDS}
        for algorithm, model in models.items():
            rand = 100 * rand_score(y, model.fit_predict(X, constraints=constraints))
            rows.append(
                {
                    "data": name,
                    "start": start,
                    "set": number,
                    "algorithm": algorithm,
                    "rand": rand,
                    "unconstrained": before[algorithm],
                    "gain": rand - before[algorithm],
                    "informativeness": informativeness(X, constraints, alone[algorithm]),
                    **coherences,
                }
            )
    return rows
