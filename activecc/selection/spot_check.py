"""The random pairs of a spot check. Nothing here grows faster than the number of rows."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from activecc._arrays import Array
from activecc.measures.accuracy import Stratum, allocate
from activecc.models.protocol import Candidate, Model
from activecc.selection.eligibility import AskableRows

_POOL = 40_000  # pairs within clusters that the model ranks, and as many across
_AT_ONCE = 4_000
_SMALLEST = 10  # of the pool's pairs make a stratum
_FEWEST_MATCHES = 100  # to be expected in the pool, or else the model's candidates join it
# Where the strata end, from the most doubtful pair on, as multiples of the pairs within clusters.
_WITHIN, _ACROSS = np.array([0.1, 0.35]), 3.0 ** np.arange(-2, 6)

Drawn = tuple[int, int, int]  # two rows, and the number of their stratum


def draw(
    model: Model,
    labels: Array,
    rows: AskableRows,
    answered: Array,
    count: int,
    rng: np.random.Generator,
) -> tuple[list[Stratum], list[Drawn]]:
    """Strata of all pairs but the `answered` ones, and `count` pairs of them in random order."""
    found = list(_strata(model, labels, rows, answered, rng))
    strata, members = [stratum for stratum, _ in found], [pairs for _, pairs in found]
    counts = allocate(strata, np.array(list(map(len, members)), int), count)
    drawn = [
        (i, j, number)
        for number, pairs in enumerate(members)
        for i, j in rng.choice(pairs, counts[number], replace=False).tolist()
    ]
    return strata, [drawn[n] for n in rng.permutation(len(drawn))]


def _strata(
    model: Model, labels: Array, rows: AskableRows, answered: Array, rng: np.random.Generator
) -> Iterator[tuple[Stratum, Array]]:
    """Each with a random sample of its pairs."""
    order = rows.askable[np.argsort(labels[rows.askable], kind="stable")]
    ends = np.searchsorted(labels[order], labels[order], side="right")
    within, n_within = _pool(order, np.arange(len(order)) + 1, ends, rng)
    across, n_across = _pool(order, ends, np.full(len(order), len(order)), rng)
    scale, n_inside = max(n_within, 1), int(np.equal(*labels[answered].T).sum())
    yield from _cut(model, _without(within, answered), n_within - n_inside, scale * _WITHIN, True)
    n_left = n_across - (len(answered) - n_inside)
    # Among very many small groups random pairs never match. Only the model knows where to look.
    if len(across) < n_across and len(across) * scale < _FEWEST_MATCHES * n_across:
        offered = model.candidates(min(_POOL, len(order) - 1), rows.are_askable)
        near = np.array([(*c.subjects[:1], *c.partners[:1]) for c in offered if _is_pair(c)], int)
        near = _without(np.unique(np.sort(near.reshape(-1, 2)), axis=0), answered)
        near = near[np.not_equal(*labels[near].T) & rows.are_askable(near).all(axis=1)]
        yield from _cut(model, near, len(near), min(scale, len(near) / 3) * _ACROSS, False)
        across, n_left = _without(across, near), n_left - len(near)
    yield from _cut(model, _without(across, answered), n_left, scale * _ACROSS, False)


def _is_pair(candidate: Candidate) -> bool:
    return min(len(candidate.subjects), len(candidate.partners)) > 0


def _pool(order: Array, first: Array, last: Array, rng: np.random.Generator) -> tuple[Array, int]:
    """Of all pairs of an `order[n]` with `order[first[n]:last[n]]`: a sample, and their number."""
    reached = np.cumsum(last - first, dtype=np.int64)
    total = int(reached[-1])
    picks = rng.choice(total, min(total, _POOL), replace=False)
    at = np.searchsorted(reached, picks, side="right")
    return np.sort(np.c_[order[at], order[last[at] - (reached[at] - picks)]]), total


def _without(pairs: Array, others: Array) -> Array:
    key = np.array([1 << 32, 1], np.int64)
    return pairs[~np.isin(pairs @ key, others @ key)]


def _cut(
    model: Model, pool: Array, total: int, edges: Array, within: bool
) -> Iterator[tuple[Stratum, Array]]:
    """The `pool` stands for a `total` of pairs, among which the `edges` are ranks."""
    if not len(pool):
        return
    parts = np.split(pool, range(_AT_ONCE, len(pool), _AT_ONCE))
    chances, weight = np.concatenate([model.p_same(part) for part in parts]), total / len(pool)
    ranked = np.argsort(chances if within else -chances, kind="stable")
    cuts = (edges / weight).astype(int)
    for part in np.split(ranked, cuts[(cuts >= _SMALLEST) & (cuts < 0.8 * len(pool))]):
        chance = float(f"{chances[part].mean():.3g}")
        yield Stratum(within, round(len(part) * weight), chance), pool[part]
