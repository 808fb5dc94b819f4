"""How long the person waits, and how the commands grow with the number of constraints."""

from __future__ import annotations

import io
import runpy
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from sklearn.metrics import adjusted_rand_score

from activecc._arrays import Array, blocks
from activecc.constraints import ConstraintSet
from activecc.experiments.sampling import random_constraints
from activecc.experiments.simulation import Simulation
from activecc.experiments.speed.measurement import CLUSTERS, COLUMNS, in_fresh_process, timed
from activecc.io.constraint_files import write_constraints
from activecc.oracles.choices import ChoosingOracle
from activecc.session import Session

_SPREAD = 8.0  # the blobs touch, so that ARI can show a loss


def touching_blobs(n_rows: int, k: int = CLUSTERS) -> tuple[Array, Array]:
    """Made in place, so that the data is held once."""
    rng = np.random.default_rng(0)
    centres, y = rng.uniform(-10, 10, (k, COLUMNS)), rng.integers(k, size=n_rows)
    X = rng.normal(0, _SPREAD, (n_rows, COLUMNS))
    for block in blocks(n_rows, COLUMNS):
        X[block] += centres[y[block]]
    return X, y


@dataclass(frozen=True)
class TimedSession:
    """The seconds that one session took, and the ARI that it reached."""

    first_question: float
    waits: Array
    labels: float
    ari: float

    def wait(self, window: slice = slice(None)) -> float:
        return float(np.percentile(self.waits[window], 95))


def time_session(X: Array, y: Array, budget: int) -> TimedSession:
    """A wait lasts from one question to the next. The oracle's share of it is negligible."""
    setup, session = timed(Session, X, random_state=0)
    first_question = setup + timed(session.ask)[0]
    simulation = Simulation(session, ChoosingOracle(y))
    waits: list[float] = []
    while len(waits) < budget and session.ask() is not None:
        answering, _ = timed(simulation.run_to, len(waits) + 1)
        waits.append(answering + timed(session.ask)[0])
    labelling, labels = timed(session.labels)
    return TimedSession(first_question, np.array(waits), labelling, adjusted_rand_score(y, labels))


def time_session_on_blobs(n_rows: int, budget: int) -> TimedSession:
    return time_session(*touching_blobs(n_rows), budget)


def command_costs(n_rows: int, sizes: tuple[int, int]) -> dict[str, list[tuple[float, float]]]:
    """Seconds and GiB of each command at each number of constraints, a twentieth of them wrong."""
    X, y = touching_blobs(n_rows)
    costs: dict[str, list[tuple[float, float]]] = {"prune": [], "audit": [], "cluster": []}
    with TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "data.npy", X)
        for size in sizes:
            true, given = random_constraints(y, size, 0), folder / f"{size}.constraints"
            wrong = np.random.default_rng(0).random(size) < 0.05
            write_constraints(ConstraintSet.from_pairs(true.pairs, true.must_link ^ wrong), given)
            for command, found in costs.items():
                words = [command, str(folder / "data.npy"), "--constraints", str(given)]
                out = ["--out", str(folder / f"{command}{size}.csv")] * (command != "audit")
                found.append(in_fresh_process(partial(_run_command, words + out)))
    return costs


def _run_command(words: list[str]) -> float:
    sys.argv, printed = ["activecc", *words], io.StringIO()
    start = perf_counter()
    with redirect_stdout(printed), redirect_stderr(printed):
        try:
            runpy.run_module("activecc", run_name="__main__")
        except SystemExit as stop:
            if stop.code:
                raise RuntimeError(f"activecc {words[0]} failed: {printed.getvalue()}") from None
    return perf_counter() - start
