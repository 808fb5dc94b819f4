"""How a pair stands among the other candidates of its two rows."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import sparse

from activecc._arrays import Array
from activecc.models.linkage.terms import cosines

_SHARPNESS = 3  # the power of the likeness by which a neighbour counts
_ROUNDING = 1e-6  # a pair that is compared by itself must not become its own rival


class Rivals:
    """For each row and each other list, the two highest values of each likeness among the pairs."""

    def __init__(
        self, pairs: Array, likenesses: dict[str, Array], n_rows: int, sources: Array | None
    ) -> None:
        self._sources = sources
        if sources is not None:
            self._keys = pd.Index(pd.unique(_keys_of(pairs, sources)))
        # The last place is for the rows that have no candidate in a list.
        places, size = (
            self._places(pairs).ravel(),
            1 + (n_rows if sources is None else len(self._keys)),
        )
        self._top = {
            name: _two_highest(places, x.repeat(2), size) for name, x in likenesses.items()
        }

    def _places(self, pairs: Array) -> Array:
        if self._sources is None:
            return pairs
        return self._keys.get_indexer(_keys_of(pairs, self._sources)).reshape(-1, 2)

    def leads(self, pairs: Array, likenesses: dict[str, Array]) -> dict[str, Array]:
        """For both rows of each pair, how far it is ahead of that row's best other candidate."""
        places, found = self._places(pairs).T, {}
        for name, (best, second) in self._top.items():
            own, rival = likenesses[name], best[places]
            found[name] = own - np.where(own >= rival - _ROUNDING, second[places], rival)
        return found


def _keys_of(pairs: Array, sources: Array) -> Array:
    return (sources[pairs[:, ::-1]].astype(np.int64) * len(sources) + pairs).ravel()


def _two_highest(places: Array, values: Array, size: int) -> tuple[Array, Array]:
    best, second = np.zeros((2, size), np.float32)
    np.maximum.at(best, places, values)
    is_best = values == best[places]
    np.maximum.at(second, places[~is_best], values[~is_best])
    return best, np.where(np.bincount(places[is_best], minlength=size) > 1, best, second)


class Neighbourhoods:
    """The rows of one thing of many spellings have the same neighbours."""

    def __init__(self, pairs: Array, likeness: Array, n_rows: int) -> None:
        links = sparse.csr_matrix((likeness**_SHARPNESS, tuple(pairs.T)), (n_rows, n_rows))
        near = (links + links.T + sparse.identity(n_rows, np.float32)).tocsr()
        near.data /= np.sqrt(near.power(2) @ np.ones(n_rows, "f4")).repeat(np.diff(near.indptr))
        self._vectors = near

    def overlap(self, pairs: Array) -> Array:
        return cosines(self._vectors, *pairs.T)
