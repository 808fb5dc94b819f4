"""One cell of a comparison: a simulated session and its learning curve."""

from __future__ import annotations

import platform
import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, fields
from functools import cache, partial
from importlib.metadata import version
from time import perf_counter
from typing import Any

import numpy as np

from activecc._arrays import draw_seed
from activecc.errors import ActiveCCWarning
from activecc.experiments.comparing.datasets import LabelledData
from activecc.experiments.scores import score_partition
from activecc.experiments.simulation import Simulation
from activecc.oracles.choices import ChoosingOracle
from activecc.session import Session

# The scores, and what they cost, at each checkpoint.
Curve = list[dict[str, Any]]


@dataclass(frozen=True)
class Cell:
    """The settings of one run. Data, methods and metric stand here by their names."""

    data: str
    error_rate: float
    strategy: str
    clusterer: str
    seed: int
    tell_k: bool
    held_out: float
    metric: str = "euclidean"


SETTINGS = [field.name for field in fields(Cell)]


@dataclass(frozen=True)
class Grid:
    """What the cells' names stand for, and the numbers of answers at which each is scored."""

    datasets: dict[str, LabelledData]
    strategies: dict[str, Any]
    clusterers: dict[str, Any]
    checkpoints: list[int]

    def task(self, cell: Cell) -> Callable[[], Curve]:
        """A cell's work. It holds only that cell's data, since it may be sent to a worker."""
        methods = self.strategies[cell.strategy], self.clusterers[cell.clusterer]
        return partial(_run, cell, self.datasets[cell.data], *methods, self.checkpoints)


def _run(
    cell: Cell, data: LabelledData, strategy: Any, clusterer: Any, checkpoints: list[int]
) -> Curve:
    """A seed fixes the rows' order, the held-out rows and the mistakes for all methods."""
    started, rng = perf_counter(), np.random.default_rng(cell.seed)
    X, y = data.in_order(rng.permutation(len(data.y)))  # files are often sorted by class
    n_held_out = round(cell.held_out * len(y))
    scored = slice(n_held_out or None)
    oracle = ChoosingOracle(y, cell.error_rate, random_state=draw_seed(rng))
    session = Session(
        X,
        int(y.max()) + 1 if cell.tell_k else None,
        clusterer=deepcopy(clusterer),
        strategy=deepcopy(strategy),
        metric=data.metric,
        askable=np.arange(n_held_out, len(y)) if n_held_out else None,
        random_state=draw_seed(rng),
    )
    simulation, curve = Simulation(session, oracle), []
    for answers in checkpoints:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ActiveCCWarning)
            simulation.run_to(answers)
            scores = score_partition(y[scored], session.labels()[scored])
        spent = {"asked": session.n_questions, "seconds": round(perf_counter() - started, 3)}
        warning = str(caught[0].message) if caught else ""
        curve.append({"answers": answers, **scores, **spent, "warning": warning, **versions()})
    return curve


@cache
def versions() -> dict[str, str]:
    packages = ("activecc", "numpy", "scipy", "scikit-learn")
    return {"python": platform.python_version(), **{name: version(name) for name in packages}}
