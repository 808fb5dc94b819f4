"""Gaussian-process regression from the exemplars' groups to the whole working set."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from activecc._arrays import Array

_BLOCK = 64  # trained sites


class GaussianProcess:
    """`kernel(sites)` gives those rows of a kernel K with a unit diagonal.

    It holds (K + σ²I)⁻¹K, the weight of each trained site on every site, for whole blocks of
    sites; those after the last block are a correction of low rank. So the result depends on the
    trained sites alone, bit for bit, which makes undo and reopening exact.
    """

    def __init__(self, kernel: Callable[[Array], Array], size: int, nugget: float) -> None:
        self.kernel, self.nugget = kernel, nugget
        self.sites: Array | None = None
        self._rows = np.empty((size, size), np.float32)
        # Sites, weights and variances after whole blocks: none, and the last two for an undo.
        self._stages = [(np.empty(0, np.intp), self._rows[:0], np.ones(size, np.float32))]

    def trained_on(self, sites: Array) -> GaussianProcess:
        if self.sites is None or not np.array_equal(sites, self.sites):
            self.sites = None  # should the work be interrupted
            self._stages = [s for s in self._stages if np.array_equal(s[0], sites[: len(s[0])])]
            for done in range(len(self._stages[-1][0]), len(sites) + 1, _BLOCK):
                self._correct(done, sites[done : done + _BLOCK])
                if len(self._gain) == _BLOCK:
                    weights = np.empty((done + _BLOCK, len(self._rows)), np.float32)
                    np.matmul(self._link.T, -self._gain, out=weights[:done])
                    weights[:done] += self._stages[-1][1]
                    weights[done:] = self._gain
                    stage = sites[: done + _BLOCK], weights, self._variance
                    self._stages = [self._stages[0], *self._stages[1:][-1:], stage]
            self.sites = sites
        return self

    def _correct(self, done: int, new: Array) -> None:
        """Condition the last stage on the `new` sites."""
        _, weights, variance = self._stages[-1]
        self._rows[done : done + len(new)] = rows = self.kernel(new)
        self._link = _flushed(np.ascontiguousarray(weights[:, new].T))
        self._left = rows - self._link @ self._rows[:done]
        factor = np.linalg.cholesky(self._left[:, new] + self.nugget * np.eye(len(new)))
        undo = (lapack.dtrtri(factor, lower=True)[0] if len(new) else factor).astype(np.float32)
        half = _flushed(undo @ self._left)
        self._gain = _flushed(undo.T @ half)
        self._variance = variance - np.einsum("ij,ij->j", half, half)

    def predict(self, known: sparse.csr_array) -> tuple[Array, Array]:
        """Each site's mean and variance, a trained one's from the others alone.

        That is the leave-one-out formula of Rasmussen and Williams 2006, eq. 5.12.
        """
        (whole, weights, _), sites, known_dense = self._stages[-1], self.sites, known.toarray()
        assert sites is not None
        done = len(whole)
        mean = self._gain.T @ (known_dense[done:] - self._link @ known_dense[:done])
        own = np.diag(self._gain[:, sites[done:]])
        if done:
            mean += (known[:done].T.tocsr() @ weights).T
            taken = np.einsum("ij,ij->j", self._link, self._gain[:, whole])
            own = np.r_[weights[np.arange(done), whole] - taken, own]
        rest = (1 - own).clip(self.nugget / (1 + self.nugget))
        mean[sites] = (mean[sites] - own[:, None] * known_dense) / rest[:, None]
        variance = self._variance.copy()
        variance[sites] = self.nugget / rest - self.nugget
        return mean, variance.clip(0, 1)

    def explained_by(self, sites: Array) -> Array:
        """For each of `sites`, the share of every site's prior variance that knowing it removes."""
        weights = self._stages[-1][1]
        covariance = self.kernel(sites) - self._gain[:, sites].T @ self._left
        covariance -= np.ascontiguousarray(weights[:, sites].T) @ self._rows[: len(weights)]
        spread = covariance[np.arange(len(sites)), sites].clip(0) + self.nugget
        return (covariance**2 / spread[:, None]).clip(0, 1)


def _flushed(values: Array) -> Array:
    """Products of tiny numbers become denormal, and those are slow."""
    values[np.abs(values) < 1e-12] = 0
    return values
