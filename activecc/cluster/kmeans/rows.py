"""The data as k-means reads it: in blocks, on several threads, and never copied whole."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from joblib import cpu_count
from scipy import sparse
from sklearn.utils.extmath import row_norms

from activecc._arrays import Array, Matrix, blocks
from activecc._threads import single_threaded, thread_budget
from activecc.errors import InputError

_BLOCK_CELLS = 1 << 18  # small enough for the cache, large enough to leave the interpreter idle
_THREADED_CELLS = 1 << 20
_FAR_OFFSET = {4: 5.0, 8: 100.0}  # by the size of a float: |mean| / spread that costs digits


class Rows:
    """A checked matrix, seen from an `origin` that keeps its squares precise.

    The origin is zero unless the data lies far from it. Centres are relative to the origin too.
    """

    def __init__(self, X: Matrix, n_clusters: int) -> None:
        self.X = X
        self.n, self.d = X.shape
        self.sparse = sparse.issparse(X)
        self.width = 1 + X.nnz // self.n if self.sparse else self.d
        self.origin = np.zeros(self.d, X.dtype) if self.sparse else _origin(X)
        self._shifted = bool(self.origin.any())
        self._step = max(64, _BLOCK_CELLS // max(self.width, n_clusters))
        self.map: Callable[..., Iterable[Any]] = map

    def take(self, part: slice | Array) -> Matrix:
        """Some rows in the data's own precision. Do not write to them."""
        copy = isinstance(part, np.ndarray) and not self.sparse and self.X.flags.c_contiguous
        block = self.X.take(part, axis=0) if copy else self.X[part]
        return block - self.origin if self._shifted else block

    def take_precise(self, part: slice | Array) -> Matrix:
        return self.take(part).astype(float, copy=False)

    def parts(self, count: int | None = None) -> Iterator[slice]:
        """Blocks of all rows, or of a list of `count` rows. They do not depend on the threads."""
        return blocks(self.n if count is None else count, 1, self._step)

    @contextmanager
    def threads(self) -> Iterator[None]:
        """Let `map` use as many threads as linear algebra may, if the data is worth it."""
        if self.n * self.width < _THREADED_CELLS:
            yield
            return
        count = min(cpu_count(), thread_budget())
        with single_threaded(), ThreadPoolExecutor(count) as executor:
            self.map = partial(_share_out, executor) if count > 1 else map
            try:
                yield
            finally:
                self.map = map


class Moments:
    """Each row's squared norm, and each column's sum, sum of squares and variance."""

    def __init__(self, rows: Rows) -> None:
        self.norms = np.empty(rows.n)

        def measure(part: slice) -> Array:
            block = rows.take_precise(part)
            with np.errstate(over="ignore", invalid="ignore"):
                self.norms[part] = row_norms(block, squared=True)
                ones = np.ones(block.shape[0])
                return np.array([ones @ block, ones @ squared(block)])

        self.sums, self.squares = sum(rows.map(measure, rows.parts()), np.zeros((2, rows.d)))
        if not self.norms.max() < np.finfo(rows.X.dtype).max / 16 / rows.n:
            raise InputError(f"X's values are too large to square in {rows.X.dtype}. Scale them.")
        self.mean = self.sums / rows.n
        variance = self.squares / rows.n - self.mean**2
        self.variance = np.where(variance > 1e-12 * self.mean**2, variance, 0)
        self.scale = np.where(self.variance > 0, self.variance, 1)


def squared(block: Matrix) -> Matrix:
    return block.multiply(block) if sparse.issparse(block) else block * block


def _origin(X: Array) -> Array:
    sample = X[:: 1 + len(X) // 256].astype(float)
    with np.errstate(over="ignore", invalid="ignore"):
        offsets = sample - sample[0]  # exactly zero in a constant column
        mean = sample[0] + offsets.mean(axis=0)
        far = np.abs(mean) > _FAR_OFFSET[X.itemsize] * offsets.std(axis=0)
    return np.where(far, mean, 0).astype(X.dtype)


def _share_out(executor: Executor, task: Callable[[slice], Any], parts: Iterable[slice]) -> Any:
    listed = list(parts)
    return executor.map(task, listed) if len(listed) > 1 else map(task, listed)
