"""`compare`: learning curves over a grid of data, strategies, clusterers, error rates and seeds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from activecc._arrays import check_count
from activecc._files import PathLike
from activecc._progress import progress
from activecc.errors import InputError
from activecc.experiments.comparing.cells import Cell, Grid
from activecc.experiments.comparing.comparison import Comparison
from activecc.experiments.comparing.datasets import LabelledData, gather_datasets
from activecc.experiments.comparing.saved_cells import SavedCells
from activecc.experiments.workers import Failure, as_finished
from activecc.measures.dissimilarity import Metric
from activecc.session import Session

CONTROL = "random-shortlist"


def compare(
    datasets: str | Iterable[str] | Mapping[str, Any],
    strategies: Any = ("default", "random"),
    clusterers: Any = ("committee",),
    *,
    metric: Metric | Mapping[str, Metric] = "euclidean",
    control: bool = True,
    error_rates: Iterable[float] = (0.0,),
    seeds: int | Iterable[int] = 5,
    budget: int = 100,
    step: int = 10,
    tell_k: bool = True,
    held_out: float = 0.0,
    folder: PathLike | None = None,
    jobs: int = 1,
    scheduler: Any = None,
) -> Comparison:
    """Run a simulated session for every combination, and score it as the answers come in.

    Parameters
    ----------
    datasets : str, list of str, or dict
        The names of bundled sets, or a dict from names to `(X, y)`. Bundled sets are scaled to the
        range 0 to 1, and your own features are taken as they are. `X` may also be a networkx
        graph, or a matrix of distances with `metric="precomputed"`.
    strategies, clusterers : name, object, list or dict
        Each is a name or an object, as `Session` takes it. A dict gives them names of your own.
    metric : str, callable or dict
        As `Session` takes it, or a dict with one for each data set.
    control : bool
        With a strategy of your own that scores candidates, also run "random-shortlist". The
        candidates are chosen well already, so only a gain over that control is your strategy's.
    error_rates : list of float
        The oracle's chances of a wrong answer. The session is not told them.
    seeds : int or list of int
        How many runs each method gets, or their seeds.
    budget, step : int
        The clusters are scored at 0 answers, after every `step`, and at `budget`.
    tell_k : bool
        Give the session the true number of classes.
    held_out : float
        The share of the rows that may not be asked about. If above 0, only they are scored.
    folder : path, optional
        Each finished cell is saved here at once, and a cell found here is not run again.
    jobs : int
        The number of processes; -1 is one for each core.
    scheduler : str or distributed.Client, optional
        The address of a Dask scheduler, or a client, in place of `jobs`.

    Returns
    -------
    Comparison
        A cell that fails is in its `failures`, and is tried again by the next call.

    Examples
    --------
    One of wine's columns is far larger than the others, so learning a metric pays.

    >>> from activecc import load_dataset
    >>> from activecc.experiments import compare
    >>> datasets = {"wine": load_dataset("wine")}
    >>> result = compare(datasets, "random", ["pckmeans", "mpckmeans"], seeds=2, budget=2)
    >>> result.summary()[["clusterer", "rand"]].round(1)
       clusterer  rand
    0   pckmeans   0.7
    1  mpckmeans   0.9
    """
    datasets = gather_datasets(datasets, metric)
    strategies, clusterers = _by_name(strategies, "strategies"), _by_name(clusterers, "clusterers")
    if control and needs_control(strategies):
        strategies.setdefault(CONTROL, CONTROL)
    _check_names(strategies, clusterers)
    checkpoints = [*range(0, check_count(budget, "budget"), check_count(step, "step")), budget]
    _check_held_out(held_out, datasets)
    combinations = product(datasets, _rates(error_rates), strategies, clusterers, _seeds(seeds))
    tell_k, held_out = bool(tell_k), float(held_out)
    cells = [
        Cell(data, rate, strategy, clusterer, seed, tell_k, held_out, datasets[data].metric_name)
        for data, rate, strategy, clusterer, seed in combinations
    ]
    grid = Grid(datasets, strategies, clusterers, checkpoints)
    saved = None if folder is None else SavedCells(Path(folder), grid)
    return _run_cells(cells, grid, saved, jobs, scheduler)


def _run_cells(
    cells: list[Cell], grid: Grid, saved: SavedCells | None, jobs: int, scheduler: Any
) -> Comparison:
    curves = {cell: curve for cell in cells if saved and (curve := saved.load(cell))}
    failures: dict[Cell, str] = {}
    left = [cell for cell in cells if cell not in curves]
    with progress("Comparing", len(cells)) as reached:
        reached(len(curves))
        for position, outcome in as_finished([grid.task(cell) for cell in left], jobs, scheduler):
            cell = left[position]
            if isinstance(outcome, Failure):
                failures[cell] = outcome.message
            else:
                curves[cell] = outcome
                if saved:
                    saved.save(cell, outcome)
            reached(len(curves) + len(failures))
    return Comparison.of(cells, curves, failures, n_resumed=len(cells) - len(left))


def needs_control(strategies: Mapping[str, Any]) -> bool:
    """Whether a plug-in ranks the shortlist, with no random choice from it to compare with."""
    methods = strategies.values()
    has_control = any(isinstance(m, str) and m.lower() == CONTROL for m in methods)
    return not has_control and any(callable(getattr(m, "score", None)) for m in methods)


def _by_name(methods: Any, what: str) -> dict[str, Any]:
    if not isinstance(methods, Mapping):
        listed = list(methods) if isinstance(methods, list | tuple) else [methods]
        methods = {m if isinstance(m, str) else type(m).__name__: m for m in listed}
        if len(methods) < len(listed):
            raise InputError(f"Two of the {what} have one name. Drop one, or name them in a dict.")
    if not methods:
        raise InputError(f"There are no {what} to compare. Name at least one.")
    return {str(name): method for name, method in methods.items()}


def _check_names(strategies: dict[str, Any], clusterers: dict[str, Any]) -> None:
    """Let a session refuse a misspelt name now, and not in every cell."""
    X = np.arange(8.0).reshape(4, 2)
    for option, methods in (("strategy", strategies), ("clusterer", clusterers)):
        for method in methods.values():
            if isinstance(method, str):
                Session(X, 2, **{option: method})  # type: ignore[arg-type]


def _check_held_out(share: float, datasets: dict[str, LabelledData]) -> None:
    for name, data in datasets.items():
        n_held_out = round(share * len(data.y)) if 0 < share < 1 else 0
        if share != 0 and not 2 <= n_held_out <= len(data.y) - 2:
            raise InputError(
                f"held_out must be a share that leaves two rows of {name} on each side, "
                f"not {share}."
            )


def _rates(error_rates: Any) -> list[float]:
    rates = [float(rate) for rate in (error_rates if np.iterable(error_rates) else [error_rates])]
    if not rates or not all(0 <= rate <= 1 for rate in rates):
        raise InputError(f"Error rates must be shares from 0 to 1, such as 0.1, not {rates}.")
    return list(dict.fromkeys(rates))


def _seeds(seeds: Any) -> list[int]:
    listed = range(check_count(seeds, "seeds")) if isinstance(seeds, Integral) else list(seeds)
    if not listed:
        raise InputError("There are no seeds. Give a count, or a list of them.")
    return list(dict.fromkeys(check_count(seed, "A seed", least=0) for seed in listed))
