"""What the loop descends. docs/kmeans.md states each objective."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from sklearn.utils.extmath import row_norms

from activecc._arrays import Array, Matrix, dense
from activecc.cluster.kmeans.geometry import Diagonal, Euclidean, Geometry, Learned
from activecc.cluster.kmeans.partition import Partition
from activecc.cluster.kmeans.rows import Moments, Rows, squared
from activecc.cluster.kmeans.separation import farthest_pair
from activecc.constraints import ConstraintSet

MAX_EXACT_ROWS = 1_000  # up to here the farthest pair under a learned metric is exact
_OUTER_ROWS = 256
_STEP_SIZES = (1, 1 / 2, 1 / 4, 1 / 8)


class Objective:
    """The squared error, plus a fixed price for each violated constraint.

    `prices` has a row for each constraint, and one column or one for each cluster's metric.
    """

    learns = False
    track_squares = False

    def __init__(self, constraints: ConstraintSet, prices: Array) -> None:
        self.constraints, self.prices = constraints, prices
        self.geometry: Geometry = Euclidean()

    def learn(self, partition: Partition, centres: Array) -> None:
        """Adapt the geometry and the prices. Rebind them: runs share a shallow copy."""

    def value(self, partition: Partition, centres: Array) -> float:
        charges = self._charges(partition.labels)
        return float(partition.squared_errors(centres).sum() + (charges * self.prices).sum())

    def _charges(self, labels: Array) -> Array:
        """The share of each price that is due: a half under the metric of each end's cluster."""
        ends = labels[self.constraints.pairs.T]
        violated = (ends[0] == ends[1]) != self.constraints.must_link
        if self.prices.shape[1] == 1:
            return violated[:, None].astype(float)
        charges = np.zeros(self.prices.shape)
        for end in ends:
            charges[np.arange(len(end)), end] += violated / 2
        return charges


def pckm_prices(rows: Rows, constraints: ConstraintSet, separation: float) -> Array:
    """‖x − x′‖² for a must-link and F² − ‖x − x′‖² for a cannot-link, from both ends."""
    lengths = np.empty(len(constraints))
    for part, steps in _steps(rows, constraints.pairs):
        lengths[part] = row_norms(steps, squared=True)
    return 2 * _prices(constraints, lengths[:, None], separation**2)


class LearningObjective(Objective):
    """The objective of Bilenko, Basu and Mooney (2004), with a ridge on the metrics."""

    learns = True
    geometry: Learned

    def __init__(
        self,
        rows: Rows,
        moments: Moments,
        constraints: ConstraintSet,
        form: type[Learned],
        n_metrics: int,
        penalty: float,
        ridge: float,
    ) -> None:
        self.rows, self.moments, self.constraints = rows, moments, constraints
        self.form, self.penalty = form, penalty
        self.track_squares = form is Diagonal and n_metrics > 1
        self._ridge = form.embed(ridge * moments.scale)
        # Without one more row, as spread as the data, a tiny cluster's metric shuts all others out.
        self._extra_row = form.embed(np.where(moments.variance > 0, moments.variance, ridge))
        self._outer_rows = self._find_outer_rows()
        self._adopt(form(np.array([form.embed(np.ones(rows.d))] * n_metrics)))

    def _find_outer_rows(self) -> Matrix:
        """The rows among which the farthest pair is sought. Only cannot-links need it."""
        rows, moments = self.rows, self.moments
        if self.constraints.must_link.all():
            return rows.take_precise(slice(1))
        if rows.n <= MAX_EXACT_ROWS:
            return rows.take_precise(slice(None))

        def radii(part: slice) -> Array:
            block = rows.take_precise(part)
            return squared(block) @ (1 / moments.scale) - block @ (2 * moments.mean / moments.scale)

        outward = np.concatenate(list(rows.map(radii, rows.parts())))
        return rows.take_precise(np.argpartition(outward, -_OUTER_ROWS)[-_OUTER_ROWS:])

    def _adopt(self, geometry: Learned) -> None:
        outer, metrics = self._outer_rows, range(len(geometry.matrices))
        separations, ends = zip(
            *(farthest_pair(geometry.transform(outer, metric)) for metric in metrics), strict=True
        )
        first, second = np.transpose(ends)
        lengths = np.empty((len(self.constraints), len(metrics)))
        for part, steps in _steps(self.rows, self.constraints.pairs):
            lengths[part] = geometry.lengths(steps)
        self.geometry, self._longest = geometry, outer[first] - outer[second]
        self.prices = self.penalty * _prices(self.constraints, lengths, np.square(separations))

    def learn(self, partition: Partition, centres: Array) -> None:
        """The paper's update, shortened where a new farthest pair would make it overshoot."""
        counts, scatter = self._scatter(partition, centres)
        charges, before = self._charges(partition.labels), self.geometry
        to_beat = self._value(counts, scatter, charges)
        target = (self.form.positive(scatter + self._pull(charges), scatter).T / counts).T
        for size in _STEP_SIZES:
            self._adopt(self.form(size * target + (1 - size) * before.spread))
            if self._value(counts, scatter, charges) <= to_beat + 1e-12 * abs(to_beat):
                return
        self._adopt(before)

    def value(self, partition: Partition, centres: Array) -> float:
        return self._value(*self._scatter(partition, centres), self._charges(partition.labels))

    def _value(self, counts: Array, scatter: Array, charges: Array) -> float:
        fit = (self.geometry.matrices * scatter).sum() - counts @ self.geometry.log_det
        return float(fit + (charges * self.prices).sum())

    def _pull(self, charges: Array) -> Array:
        """What the violated constraints add to each metric's scatter."""
        constraints = self.constraints
        due = self.penalty * constraints.weights[:, None] * charges * (self.prices > 0)
        violated = np.flatnonzero(due.any(axis=1))
        signed = np.where(constraints.must_link[:, None], due, -due)[violated]
        pull = self.form.outer(self._longest, np.diag(due[~constraints.must_link].sum(axis=0)))
        for part, steps in _steps(self.rows, constraints.pairs[violated]):
            pull += self.form.outer(steps, signed[part])
        return pull

    def _scatter(self, partition: Partition, centres: Array) -> tuple[Array, Array]:
        """The rows under each metric, and their Σ (x − μ)(x − μ)ᵀ with the ridge."""
        shared = len(self.geometry.matrices) == 1
        counts = np.array([self.rows.n]) if shared else partition.counts
        if self.form is Diagonal:
            scatter = partition.squared_errors(centres)
        elif shared:
            explained = centres.T @ (2 * partition.sums - partition.counts[:, None] * centres)
            scatter = (self._gram - (explained + explained.T) / 2)[None]
        else:
            scatter = np.zeros_like(self.geometry.matrices)
            for part in self.rows.parts():
                labels = partition.labels[part]
                errors = dense(self.rows.take(part)) - centres[labels]
                scatter += self.form.outer(errors, labels[:, None] == np.arange(len(centres)))
        scatter = scatter + np.multiply.outer(counts, self._ridge)
        return (counts, scatter) if shared else (counts + 1, scatter + self._extra_row)

    @cached_property
    def _gram(self) -> Array:
        parts = map(self.rows.take_precise, self.rows.parts())
        return sum((dense(block.T @ block) for block in parts), np.zeros((self.rows.d,) * 2))


def _steps(rows: Rows, pairs: Array) -> Iterator[tuple[slice, Matrix]]:
    for part in rows.parts(len(pairs)):
        yield part, rows.take_precise(pairs[part, 0]) - rows.take_precise(pairs[part, 1])


def _prices(constraints: ConstraintSet, lengths: Array, longest: float | Array) -> Array:
    prices = np.where(constraints.must_link[:, None], lengths, np.maximum(longest - lengths, 0))
    return constraints.weights[:, None] * prices
