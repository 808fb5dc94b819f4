"""What the answers buy: under bad oracles, without each part, and how honest the estimates are."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, confusion_matrix, rand_score

from activecc._arrays import Array
from activecc.cluster.registry import CLUSTERERS
from activecc.errors import ActiveCCWarning, InputError
from activecc.experiments.benchmark_data import Datasets
from activecc.experiments.sampling import random_constraints
from activecc.experiments.simulation import Simulation
from activecc.experiments.workers import run_all
from activecc.features.bundled import BUNDLED_FOLDER
from activecc.models.committee import Constants
from activecc.oracles.choices import ChoosingOracle
from activecc.selection.strategies import Product
from activecc.session import Session


@dataclass(frozen=True)
class Condition:
    session: dict[str, Any] = field(default_factory=dict)
    oracle: dict[str, Any] = field(default_factory=dict)
    tell_k: bool = False


def _with(**constants: Any) -> dict[str, Any]:
    return {"_constants": Constants(**constants)}


_ADVICE_EVERY = 5
_EXPERTS = Constants().experts
_FACTORS = ("informativeness", "reach", "coherence")
_TENTH_WRONG = {"noise": 0.1}
# By the part that is switched off, the session's arguments.
ABLATIONS = {
    **{part: {"strategy": Product(*(f for f in _FACTORS if f != part))} for part in _FACTORS},
    **{part: _with(experts=tuple(e for e in _EXPERTS if e != part)) for part in _EXPERTS},
    "splits": _with(no_split=(1e6, 0, 0)),
    "founding": _with(founding=0),
    "calibration": _with(prior_precision=1e9),
    "smoothing": _with(smoothing=0),
    "floor": _with(fewest_groups=0),
    "lesson": _with(merge_bonus=0),
    "checks": {"error_rate": 0},
}
CONDITIONS = {
    "default": Condition(),
    "k-given": Condition(tell_k=True),
    "tenth-wrong": Condition(oracle=_TENTH_WRONG),
    "fifth-wrong": Condition(oracle={"noise": 0.2}),
    "tenth-borderline": Condition(oracle={"noise": 0.1, "mistakes": "borderline"}),
    "fifth-dont-know": Condition(oracle={"dont_know": 0.2}),
    "pckmeans": Condition({"clusterer": "pckmeans"}, tell_k=True),
    "pckmeans-random": Condition({"clusterer": "pckmeans", "strategy": "random"}, tell_k=True),
    **{f"no-{part}": Condition(off) for part, off in ABLATIONS.items()},
    **{f"no-{part}-tenth-wrong": Condition(off, _TENTH_WRONG) for part, off in ABLATIONS.items()},
}


def placed_right(y: Array, labels: Array) -> Array:
    """Which rows are in their class's cluster, under the best one-to-one matching."""
    counts = confusion_matrix(y, labels, labels=np.arange(max(y.max(), labels.max()) + 1))
    return linear_sum_assignment(counts, maximize=True)[1][y] == labels


def _run(X: Array, y: Array, condition: Condition, budgets: list[int], seed: int) -> pd.DataFrame:
    order = np.random.default_rng(seed).permutation(len(y))  # many files are sorted by class
    X, y = X[order], y[order]
    oracle = ChoosingOracle(y, X=X, random_state=seed, **condition.oracle)
    rows = []
    stop: dict[str, float] = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ActiveCCWarning)
        k = int(y.max()) + 1 if condition.tell_k else None
        session = Session(X, k, random_state=seed, **condition.session)
        simulation = Simulation(session, oracle)
        for asked in range(max(budgets) + 1):
            simulation.run_to(asked)
            if not stop and asked % _ADVICE_EVERY == 0 and session.advice().stop:
                stop = {"stop_at": asked, "stop_ari": adjusted_rand_score(y, session.labels())}
            if asked in budgets:
                rows.append({"answers": asked} | _snapshot(session, y))
    return pd.DataFrame(rows).assign(**({"stop_at": np.nan, "stop_ari": np.nan} | stop))


def _snapshot(session: Session, y: Array) -> dict[str, float]:
    labels, confidence = session.labels(), session.confidence()
    right, near = placed_right(y, labels), np.abs(confidence - 0.9) <= 0.05
    asked = np.unique(session.pruned.kept.pairs)
    return {
        "ari": adjusted_rand_score(y, labels),
        "clusters": len(np.unique(labels)),
        "near_0.9": near.sum(),
        "right_near_0.9": right[near].sum(),
        "misplaced": 1 - right.mean(),
        "expected_change": session.advice().expected_change,
        "rows_placed": right[asked].sum(),
        "classes_found": len(set(y[asked[right[asked]]])),
    }


def study(
    tables: Datasets, conditions: list[str], budgets: list[int], seeds: int, jobs: int
) -> pd.DataFrame:
    """One row for each condition, table, seed and budget."""
    cells = [(c, name, seed) for c in conditions for name in tables for seed in range(seeds)]
    tasks = [partial(_run, *tables[name], CONDITIONS[c], budgets, seed) for c, name, seed in cells]
    found = dict(zip(cells, run_all(tasks, jobs, "Sessions"), strict=True))
    return pd.concat(found, names=["condition", "data", "seed", None]).reset_index([0, 1, 2])


def beside_peers(runs: pd.DataFrame) -> pd.DataFrame:
    """Mean ARI by noise, method and answers, on the tables for which peers' figures are shipped."""
    files = (pd.read_csv(BUNDLED_FOLDER / name) for name in ("peers.csv", "peers-many.csv"))
    keys = ["method", "noise", "data"]
    peers = pd.concat(file.melt(keys, var_name="answers", value_name="ari") for file in files)
    peers["answers"] = peers["answers"].str.lstrip("@").astype(int)
    noise = runs["condition"].map({"default": 0.0, "tenth-wrong": 0.1})
    ours = runs.assign(method="activecc", noise=noise)[noise.notna().to_numpy()]
    ours = ours[ours["data"].isin(peers["data"])]
    if ours.empty:
        raise InputError(
            "The peers have figures under the conditions default and tenth-wrong, for: "
            f"{', '.join(peers['data'].unique())}."
        )
    peers = peers[peers["data"].isin(ours["data"]) & peers["noise"].isin(ours["noise"])]
    both = pd.concat([ours, peers])
    return both.groupby(["noise", "method", "answers"], sort=False)["ari"].mean().reset_index()


def _harmed(X: Array, y: Array, name: str, seed: int) -> bool:
    model = CLUSTERERS[name](int(y.max()) + 1, random_state=seed)
    before = rand_score(y, model.fit(X).labels_)
    after = rand_score(y, model.fit(X, constraints=random_constraints(y, 25, seed)).labels_)
    return bool(after < before - 0.01)


def harm(tables: Datasets, sets: int, jobs: int) -> pd.DataFrame:
    """How often 25 random true constraints cost each clusterer over one Rand point."""
    cells = [(c, name, seed) for c in CLUSTERERS for name in tables for seed in range(sets)]
    tasks = [partial(_harmed, *tables[name], c, seed) for c, name, seed in cells]
    found = pd.DataFrame(cells, columns=["clusterer", "data", "seed"])
    found["harmed"] = run_all(tasks, jobs, "Constraint sets")
    return found.pivot_table("harmed", "clusterer", "data", sort=False)
