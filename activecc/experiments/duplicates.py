"""How well duplicates are found after some answers, beside the figures of other tools."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from activecc.errors import InputError
from activecc.experiments.simulation import Simulation
from activecc.experiments.workers import run_all
from activecc.features.bundled import BUNDLED_FOLDER, TRUTH_COLUMN
from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions
from activecc.measures.pairwise import pair_scores
from activecc.oracles.choices import ChoosingOracle
from activecc.session.opening import session_on

SOURCE_COLUMN = "source"
_PEERS = {"dedupe": "dedupe", "splink": "Splink"}


def tables_in(sources: Sequence[str]) -> dict[str, str]:
    """By name, each bundled set or file, and each CSV file of a folder."""
    found = []
    for source in sources:
        inside = sorted(map(str, Path(source).glob("*.csv"))) if Path(source).is_dir() else [source]
        if not inside:
            raise InputError(f"The folder {source} has no CSV file.")
        found += inside
    return {Path(name).stem: name for name in found}


def _curve(name: str, budgets: Sequence[int], noise: float, seed: int) -> pd.DataFrame:
    start = time.process_time()
    source = open_source(name, DataOptions())
    lists = SOURCE_COLUMN if source.table.get(SOURCE_COLUMN) else None
    dataset = Dataset(source, DataOptions(TRUTH_COLUMN, duplicates=True, source_column=lists))
    truth = dataset.truth
    assert truth is not None
    oracle = ChoosingOracle(np.where(truth < 0, np.nan, truth), noise, random_state=seed)
    simulation, points = Simulation(session_on(dataset, None, seed=seed), oracle), []
    for budget in budgets:
        simulation.run_to(budget)
        scores = pair_scores(truth, simulation.session.labels())
        points.append({"answers": budget, **scores._asdict(), "cpu_s": time.process_time() - start})
    return pd.DataFrame(points)


def study(
    tables: dict[str, str], budgets: Sequence[int], noise: float, seeds: int, jobs: int
) -> pd.DataFrame:
    """One row for each table, seed and budget."""
    cells = [(name, seed) for name in tables for seed in range(seeds)]
    tasks = [partial(_curve, tables[name], sorted({*budgets}), noise, seed) for name, seed in cells]
    found = dict(zip(cells, run_all(tasks, jobs, "Sessions"), strict=True))
    return pd.concat(found, names=["data", "seed", None]).reset_index([0, 1])


def beside_peers(runs: pd.DataFrame) -> pd.DataFrame:
    """The mean F1 by table, method and answers. The peers have figures for some tables' names."""
    peers = pd.read_csv(BUNDLED_FOLDER / "peers-duplicates.csv")
    peers = peers[peers["data"].isin(runs["data"])].replace({"method": _PEERS})
    both = pd.concat([runs.assign(method="activecc"), peers]).sort_values("data", kind="stable")
    return both.groupby(["data", "method", "answers"], sort=False)["f1"].mean().reset_index()
