"""What the answers buy on raw tables, in which most columns have nothing to do with the groups."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from activecc._arrays import Array
from activecc.experiments.benchmark_data import Datasets
from activecc.experiments.simulation import Simulation
from activecc.experiments.workers import run_all
from activecc.features.dataset import Dataset, Source
from activecc.features.options import DataOptions
from activecc.io.frames import table_of
from activecc.models.committee import Constants
from activecc.oracles.choices import ChoosingOracle
from activecc.selection.strategies import Product
from activecc.session import Session
from activecc.session.data import SessionData

BUDGETS = 25, 50, 100
VARIANTS: dict[str, dict[str, Any]] = {
    "default": {},
    "columns as given": {"_constants": Constants(relevance=False)},
    "weights without coherence": {"_constants": Constants(coherent=False)},
    "questions without coherence": {"strategy": Product("informativeness", "reach")},
}
_MOST_ROWS = 500


def orders(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """A made-up table of a shop's orders. The size of an order shows in three of its columns."""
    size = rng.normal(size=n_rows)
    days = pd.to_timedelta(rng.integers(700, size=n_rows), "D")
    return pd.DataFrame(
        {
            "department": rng.choice(["garden", "kitchen", "toys", "books", "sport"], n_rows),
            "payment": rng.choice(["card", "invoice", "cash"], n_rows, p=[0.5, 0.3, 0.2]),
            "delivery": np.where(size + rng.normal(size=n_rows) > 0, "freight", "post"),
            "total": np.exp(4 + 0.6 * size + 0.4 * rng.normal(size=n_rows)).round(2),
            "items": 1 + rng.poisson(np.exp(1 + 0.5 * size)),
            "age": rng.integers(18, 80, n_rows),
            "returned": (pd.Timestamp("2024-01-01") + days).where(rng.random(n_rows) < 0.3),
        }
    )


def cases(tables: Datasets, seed: int) -> Iterator[tuple[str, pd.DataFrame, Array]]:
    """Each table beside `orders` and two shuffled copies of itself, then rules on `orders`."""
    rng = np.random.default_rng(seed)
    for name, (X, y) in tables.items():
        own, *shuffled = (rng.permutation(len(y))[:_MOST_ROWS] for _ in range(3))
        numbers = pd.DataFrame(np.hstack([X[rows] for rows in (own, *shuffled)])).add_prefix("x")
        yield name, numbers.join(orders(len(own), rng)), y[own]
    frame = orders(_MOST_ROWS, rng)
    yield "a category", frame, pd.factorize(frame["department"])[0]
    yield "a blank", frame, frame["returned"].isna().to_numpy(int)
    yield "two columns", frame, (2 * (frame["age"] < 40) + (frame["delivery"] == "post")).to_numpy()


def _curve(frame: pd.DataFrame, y: Array, variant: str, seed: int) -> list[float]:
    dataset = Dataset(Source("the table", table_of(frame)), DataOptions())
    data = SessionData(dataset.X, frame, dataset)
    session = Session(data, random_state=seed, **VARIANTS[variant])
    simulation, found = Simulation(session, ChoosingOracle(y, random_state=seed)), []
    for budget in BUDGETS:
        simulation.run_to(budget)
        found.append(adjusted_rand_score(y, session.labels()))
    return found


def study(tables: Datasets, seeds: int, jobs: int) -> pd.DataFrame:
    """Each variant's mean ARI by answers, and its change against the default with the error."""
    every = [(seed, *case) for seed in range(seeds) for case in cases(tables, seed)]
    tasks = [partial(_curve, frame, y, v, seed) for v in VARIANTS for seed, _, frame, y in every]
    curves = np.reshape(run_all(tasks, jobs, "Sessions"), (len(VARIANTS), len(every), -1))
    changes = (curves - curves[0]).mean(axis=2)
    found = pd.DataFrame(curves.mean(axis=1), pd.Index(VARIANTS, name="variant"), BUDGETS)
    error = changes.std(axis=1, ddof=1) / np.sqrt(len(every))
    return found.assign(change=changes.mean(axis=1), error=error)
