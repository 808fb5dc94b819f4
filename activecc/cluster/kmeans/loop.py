"""One run of constrained k-means: assign, move the centres, learn the metric, and again."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass

import numpy as np

from activecc._arrays import Array
from activecc.cluster.kmeans.geometry import Geometry
from activecc.cluster.kmeans.objectives import Objective
from activecc.cluster.kmeans.partition import Partition
from activecc.cluster.kmeans.rows import Moments, Rows
from activecc.cluster.kmeans.rules import Rule


@dataclass(frozen=True)
class Run:
    labels: Array
    centres: Array
    geometry: Geometry
    inertia: float
    history: list[float]  # the objective after each iteration


def alternate(
    rows: Rows,
    moments: Moments,
    centres: Array,
    rule: Rule,
    objective: Objective,
    max_iter: int,
    tol: float,
) -> Run:
    """Iterate until no label changes or the centres stand still, as `KMeans` does.

    A metric can go on changing while the centres stand still, so there the objective decides.
    """
    objective = copy(objective)
    partition = Partition(rows, moments, len(centres), rule.rows, objective.track_squares)
    history: list[float] = []
    while True:
        before = centres.copy()
        moved = _assign(partition, centres, rule, objective, first=not history)
        centres = partition.means(centres)
        objective.learn(partition, centres)
        history.append(objective.value(partition, centres))
        if objective.learns:
            stop = _levelled(history, tol * rows.n)
        elif len(history) > 1 and not moved:
            break
        else:
            stop = ((centres - before) ** 2).sum() <= tol * moments.variance.mean()
        if stop or len(history) == max_iter:
            # End on an assignment, so that the labels go with the centres.
            _assign(partition, centres, rule, objective, first=False)
            history[-1] = objective.value(partition, centres)
            break
    inertia = float(partition.squared_errors(centres).sum())
    return Run(partition.labels, centres, objective.geometry, inertia, history)


def _levelled(history: list[float], tolerance: float) -> bool:
    """Has the objective stopped changing, or come back to an earlier value in a cycle?"""
    changes = np.abs(np.subtract(history[:-1], history[-1]))
    return len(changes) > 0 and (
        changes[-1] <= tolerance or changes.min() <= 1e-10 * abs(history[-1])
    )


def _assign(
    partition: Partition, centres: Array, rule: Rule, objective: Objective, first: bool
) -> int:
    """Label all rows and return how many moved. The centre of a refilled cluster is rewritten."""
    rows, bound = partition.rows, rule.rows
    moved = partition.assign_free_rows(centres, objective.geometry)
    if len(bound):
        score = objective.geometry.scorer(centres, rows.X.dtype)
        costs = np.empty((len(bound), len(centres)))
        for part in rows.parts(len(bound)):
            costs[part] = score(rows.take(bound[part])).T
        before = None if first else partition.labels[bound]
        moved += partition.move(bound, rule.assign(costs, objective.prices, before))
    if (empty := partition.counts == 0).any():
        units = np.arange(rows.n)
        units[bound] = rows.n + rule.units(partition.labels[bound])
        partition.fill_empty(centres, units)
        centres[empty] = partition.means(centres)[empty]
    return moved
