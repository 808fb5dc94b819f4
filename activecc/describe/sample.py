"""Some rows of every group, so that describing the groups does not take longer on more data."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from activecc._arrays import Array, Matrix, dense

_MOST_ROWS = 10_000
_MOST_CELLS = 2_000_000
_FEWEST_IN_GROUP = 25
# A group differs from the rest beyond chance from this many standard errors.
_CLEAR = 3.0


@dataclass(frozen=True)
class Trait:
    """`strength` is the share of a group's rows that have the trait, less that of other rows.

    `column` names the column that the trait is about. A word has none.
    """

    text: str
    strength: float
    column: str | None = None


@dataclass(frozen=True)
class Contrast:
    """For each group and each mark that occurs in it: the share of rows that have the mark."""

    groups: Array
    marks: Array
    inside: Array
    outside: Array
    is_clear: Array


class Sample:
    """The same rows of a group each time, as far as the group stays the same.

    Attributes
    ----------
    ids, sizes, taken : each group's cluster id, its number of rows, and how many of them are here
    rows, groups : the rows taken, in order, and the position in `ids` of each one's group
    """

    def __init__(self, labels: Array, rows: Array | None = None, width: int = 1) -> None:
        rows = np.arange(len(labels)) if rows is None else np.asarray(rows)
        self.ids, groups, self.sizes = np.unique(labels, return_inverse=True, return_counts=True)
        most = max(_FEWEST_IN_GROUP, min(_MOST_ROWS, _MOST_CELLS // width) // len(self.ids))
        self.taken = np.minimum(self.sizes, most)
        order = np.lexsort((_scrambled(rows), groups))
        chosen = order[_places(self.sizes) < most]
        chosen = chosen[rows[chosen].argsort()]
        self.rows, self.groups = rows[chosen], groups[chosen]

    def means(self, values: Matrix) -> Matrix:
        """Each group's mean of `values`, which has a line for each row taken."""
        entries = 1 / self.taken[self.groups], (self.groups, np.arange(len(self.rows)))
        return sparse.csr_array(entries) @ values

    def elsewhere(self, means: Array) -> Array:
        """From each group's means, those of all rows outside the group."""
        sizes = self.sizes[:, None]
        return (self.sizes @ means - sizes * means) / np.maximum(sizes.sum() - sizes, 1)

    def noise(self) -> Array:
        """For each group, the standard error of its mean less the others', in deviations."""
        return np.sqrt(1 / self.taken + 1 / np.maximum(len(self.rows) - self.taken, 1))

    def contrast(self, has_mark: Matrix) -> Contrast:
        """Set each group against the rest, by a sparse matrix of the rows' marks."""
        shares = sparse.coo_array(self.means(has_mark))
        groups, marks, inside = shares.row, shares.col, shares.data
        sizes, total = self.sizes[groups], self.sizes.sum()
        overall = np.bincount(marks, sizes * inside)[marks] / total
        outside = (total * overall - sizes * inside) / np.maximum(total - sizes, 1)
        error = np.sqrt(np.abs(overall * (1 - overall))) * self.noise()[groups]
        # What all of a group's rows have, and no other, is telling however few they are.
        is_clear = inside - outside > np.minimum(_CLEAR * error, 0.9)
        return Contrast(groups, marks, inside, outside, is_clear & (sizes < total))


def random_rows(n_rows: int, most: int) -> Array:
    """The same each time, and in random order, so that any first part is a sample too."""
    return np.random.default_rng(0).choice(n_rows, min(n_rows, most), replace=False)


def _scrambled(rows: Array) -> Array:
    mixed = (rows.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)


def _places(sizes: Array) -> Array:
    """Each item's place within its group, for items that are sorted by group."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def best_of_each(groups: Array, scores: Array, n_groups: int, n: int) -> list[Array]:
    """For each group, the positions of its `n` highest scores, best first."""
    ends = np.cumsum(np.bincount(groups, minlength=n_groups))
    return [part[:n] for part in np.split(np.lexsort((-scores, groups)), ends[:-1])]


def typical_rows(
    X: Matrix, labels: Array, confidence: Array, n: int, rows: Array | None = None
) -> dict[int, list[int]]:
    """By cluster id, up to `n` rows: those of the surer half that lie nearest the centre."""
    rows = np.arange(len(labels)) if rows is None else np.asarray(rows)
    sample, by_row = Sample(labels, rows, X.shape[1]), rows.argsort()
    sureness = confidence[by_row[np.searchsorted(rows[by_row], sample.rows)]]
    typical = {}
    for group, cluster in enumerate(sample.ids.tolist()):
        is_member = sample.groups == group
        members, sure = sample.rows[is_member], sureness[is_member]
        points = dense(X[members]).astype(float)
        remoteness = np.linalg.norm(points - points.mean(axis=0), axis=1)
        order = np.lexsort((remoteness, sure < np.median(sure)))
        # Copies of one record would fill the list. They are equally remote.
        is_new = np.r_[True, np.diff(points[order], axis=0).any(axis=1)]
        typical[cluster] = members[order[is_new][:n]].tolist()
    return typical
