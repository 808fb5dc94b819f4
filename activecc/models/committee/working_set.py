"""The bounded set of rows on which the model works, however large the data."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array, Matrix, blocks
from activecc.models.committee.constants import Constants
from activecc.models.committee.linear_algebra import squared_distances
from activecc.models.embedding import Embedding

_SCREENING_CENTRES = 48
_BLOCK_CELLS = 1 << 19


def draw_sample(n_rows: int, askable: Array | None, constants: Constants, seed: int) -> Array:
    """All rows, or random ones; and of the askable as many as there is room for."""
    if n_rows <= constants.whole:
        return np.arange(n_rows)
    rng = np.random.default_rng(seed)
    sample = rng.choice(n_rows, constants.sampled, replace=False)
    if askable is not None:
        room = constants.whole - constants.outlying - constants.sampled
        sample = np.r_[sample, rng.permutation(np.setdiff1d(askable, sample))[:room]]
    return np.sort(sample)


def outlying_rows(X: Matrix, sample: Array, embedding: Embedding, constants: Constants) -> Array:
    """The rows farthest from the sample and from each other: rare classes are among them."""
    if len(sample) == X.shape[0]:
        return sample[:0]
    seen = embedding.transform(X[sample])
    # A few centres screen all rows, and the whole sample only the farthest of them.
    centres = seen[_farthest_first(seen, np.full(len(seen), np.inf), _SCREENING_CENTRES)]
    centres = np.vstack([centres, seen[:: 1 + len(seen) // len(centres)]])
    gap = np.empty(X.shape[0], np.float32)
    for block in blocks(X.shape[0], max(len(centres), embedding.width(X)), _BLOCK_CELLS):
        gap[block] = squared_distances(centres, embedding.transform(X[block])).min(axis=0)
    far = np.argpartition(gap, -constants.whole)[-constants.whole :]
    Z = embedding.transform(X[far])
    return far[_farthest_first(Z, squared_distances(seen, Z).min(axis=0), constants.outlying)]


def _farthest_first(Z: Array, gap: Array, count: int) -> list[int]:
    chosen = []
    for _ in range(count):
        chosen.append(int(gap.argmax()))
        gap = np.minimum(gap, squared_distances(Z[chosen[-1:]], Z)[0])
    return chosen
