"""F, the largest separation of two rows, against which a violated cannot-link is priced."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from activecc._arrays import Array, Matrix, blocks
from activecc.cluster.kmeans.rows import Moments, Rows

MAX_EXACT_ROWS = 5_000
_OUTER_ROWS = 1_024
_MAX_CELLS = 1 << 25


def largest_separation(rows: Rows, moments: Moments) -> tuple[float, bool]:
    """F and True, or an upper bound of at most 2F and False.

    On large data only the rows farthest from the mean are compared. By the triangle inequality, no
    pair with another row is longer than the largest radius plus the largest radius left out.
    """
    count = rows.n if rows.n <= MAX_EXACT_ROWS else _OUTER_ROWS
    count = min(count, max(2, _MAX_CELLS // rows.width))
    if count == rows.n:
        return farthest_pair(rows.take_precise(slice(None)))[0], True
    mean = moments.mean
    along = np.concatenate(list(rows.map(lambda part: rows.take(part) @ mean, rows.parts())))
    radii = np.sqrt(np.maximum(moments.norms - 2 * along + mean @ mean, 0))
    order = np.argpartition(-radii, count)
    found = farthest_pair(rows.take_precise(order[:count]))[0]
    bound = float(radii.max() + radii[order[count]])
    return max(found, bound), found >= bound


def farthest_pair(points: Matrix) -> tuple[float, Array]:
    """The largest distance and its two rows. Pairs whose radii cannot reach it are skipped."""
    if not sparse.issparse(points):
        points = points - points.mean(axis=0)
    norms = row_norms(points, squared=True)
    order = np.argsort(-norms)
    points, norms = points[order], norms[order]
    radii = np.sqrt(norms)
    longest, ends = 0.0, [0, 0]
    for part in blocks(len(order), 1, 64):
        others = slice(part.start, np.count_nonzero(radii + radii[part.start] > longest))
        if others.stop <= others.start:
            break
        squares = safe_sparse_dot(-2 * points[part], points[others].T, dense_output=True)
        squares += norms[others]
        squares += norms[part, None]
        i, j = np.unravel_index(squares.argmax(), squares.shape)
        if squares[i, j] > longest**2:
            longest, ends = float(np.sqrt(squares[i, j])), [part.start + i, part.start + j]
    return longest, order[ends]
