"""How a pair stands among the other candidates of its two rows."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from activecc._arrays import Array
from activecc.models.linkage.terms import cosines

_SHARPNESS = 3  # the power of the likeness by which a neighbour counts


class Rivals:
    """For each row and each other list, the two highest values of a `likeness` among the `pairs`."""

    def __init__(self, pairs: Array, likeness: Array, n_rows: int, sources: Array | None) -> None:
        self._sources = np.zeros(n_rows, np.intp) if sources is None else sources
        self._keys, place = np.unique(self._key_of(pairs).ravel(), return_inverse=True)
        values = likeness.repeat(2)
        self._best, self._second = np.zeros((2, len(self._keys) + 1), np.float32)
        np.maximum.at(self._best, place, values)
        is_best = values == self._best[place]
        is_tied = np.bincount(place[is_best], minlength=len(self._best)) > 1
        np.maximum.at(self._second, place[~is_best], values[~is_best])
        self._second[is_tied] = self._best[is_tied]

    def _key_of(self, pairs: Array) -> Array:
        return self._sources[pairs[:, ::-1]] * len(self._sources) + pairs

    def leads(self, pairs: Array, likeness: Array) -> Array:
        """For both rows of each pair, how far it is ahead of that row's best other candidate."""
        keys = self._key_of(pairs)
        at = np.searchsorted(self._keys, keys)
        at[np.r_[self._keys, -1][at] != keys] = -1
        own, best = likeness[:, None], self._best[at]
        return own - np.where(own >= best, self._second[at], best)


class Neighbourhoods:
    """The rows of one thing of many spellings have the same neighbours."""

    def __init__(self, pairs: Array, likeness: Array, n_rows: int) -> None:
        links = sparse.csr_matrix((likeness**_SHARPNESS, tuple(pairs.T)), (n_rows, n_rows))
        near = (links + links.T + sparse.identity(n_rows, np.float32)).tocsr()
        near.data /= np.sqrt(near.power(2) @ np.ones(n_rows, "f4")).repeat(np.diff(near.indptr))
        self._vectors = near

    def overlap(self, pairs: Array) -> Array:
        return cosines(self._vectors, *pairs.T)
