"""The random pairs of a spot check. Nothing here grows faster than the number of rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from activecc._arrays import Array
from activecc._pairs import pair_keys, pairs_of
from activecc.measures.accuracy import REMOTE, Stratum, allocate
from activecc.models.protocol import Candidate, ComparesRecords, Model
from activecc.selection.eligibility import AskableRows

_POOL = 40_000  # pairs within clusters that the model ranks, and as many across
_AT_ONCE = 4_000
_LEAST_CHANCE = 1e-9  # of a stratum that is not remote
_SMALLEST = 10  # of the pool's pairs make a stratum
_FEWEST_MATCHES = 100  # to be expected in the pool, or else the model says where to look
# Where the strata end, from the most doubtful pair on, as multiples of the pairs within clusters.
_WITHIN, _ACROSS = np.array([0.1, 0.35]), 3.0 ** np.arange(-2, 6)

Drawn = tuple[int, int, int]  # two rows, and the number of their stratum


def draw(
    model: Model,
    placed: tuple[Array, Array],
    rows: AskableRows,
    answered: Array,
    count: int,
    rng: np.random.Generator,
) -> tuple[list[Stratum], list[Drawn]]:
    """Strata of all pairs but the `answered` ones, and `count` pairs of them in random order.

    `placed` has each row's cluster and confidence.
    """
    found = list(_strata(model, *placed, rows, answered, rng))
    strata, members = [stratum for stratum, _ in found], [pairs for _, pairs in found]
    counts = allocate(strata, np.array(list(map(len, members)), int), count)
    drawn = [
        (i, j, number)
        for number, pairs in enumerate(members)
        for i, j in rng.choice(pairs, counts[number], replace=False).tolist()
    ]
    return strata, [drawn[n] for n in rng.permutation(len(drawn))]


def _strata(
    model: Model,
    labels: Array,
    confidence: Array,
    rows: AskableRows,
    answered: Array,
    rng: np.random.Generator,
) -> Iterator[tuple[Stratum, Array]]:
    """Each with a random sample of its pairs."""
    order = rows.askable[np.argsort(labels[rows.askable], kind="stable")]
    ends = np.searchsorted(labels[order], labels[order], side="right")
    within, n_within = _pool(order, np.arange(len(order)) + 1, ends, rng)
    across, n_across = _pool(order, ends, np.full(len(order), len(order)), rng)
    is_inside = np.equal(*labels[answered].T)
    scale, n_inside = max(n_within, 1), int(is_inside.sum())
    yield from _cut(
        model.p_same, _without(within, answered), n_within - n_inside, scale * _WITHIN, True
    )
    n_left = n_across - (len(answered) - n_inside)
    across = _without(across, answered)
    # Among very many small groups random pairs never match. Only the model knows where to look.
    is_sparse = len(across) < n_left and len(across) * scale < _FEWEST_MATCHES * n_left
    if not (is_sparse or isinstance(model, ComparesRecords)):
        yield from _cut(model.p_same, across, n_left, scale * _ACROSS, False)
        return
    links = pair_keys(labels[_suspected(model, rows)])
    near, n_near = _pool_between(order, labels[order], links, rng)
    n_near -= int((np.isin(pair_keys(labels[answered]), links) & ~is_inside).sum())

    def p_missed(pairs: Array) -> Array:
        """A match across clusters also takes that one of its rows is misplaced."""
        return model.p_same(pairs) * (1 - confidence[pairs].prod(axis=1))

    edges = min(scale, n_near / 3) * _ACROSS
    yield from _cut(p_missed, _without(near, answered), n_near, edges, False)
    if len(remote := across[~np.isin(pair_keys(labels[across]), links)]):
        yield Stratum(False, n_left - n_near, REMOTE), remote


def _suspected(model: Model, rows: AskableRows) -> Array:
    """Pairs of rows, such that most of the missed matches lie between their clusters."""
    if isinstance(model, ComparesRecords):
        return model.neighbours()
    offered = model.candidates(min(_POOL, len(rows.askable) - 1), rows.are_askable)
    pairs = [(*c.subjects[:1], *c.partners[:1]) for c in offered if _is_pair(c)]
    return np.array(pairs, int).reshape(-1, 2)


def _is_pair(candidate: Candidate) -> bool:
    return min(len(candidate.subjects), len(candidate.partners)) > 0


def _pool(order: Array, first: Array, last: Array, rng: np.random.Generator) -> tuple[Array, int]:
    """Of all pairs of an `order[n]` with `order[first[n]:last[n]]`: a sample, and their number."""
    at, place, total = _sample(last - first, rng)
    return np.sort(np.c_[order[at], order[first[at] + place]]), total


def _pool_between(
    order: Array, ids: Array, links: Array, rng: np.random.Generator
) -> tuple[Array, int]:
    """The same for the pairs between the two clusters of any link. `order` has the rising `ids`."""
    ends = pairs_of(np.unique(links)).T
    ends = ends[:, np.not_equal(*ends)]
    sizes = np.bincount(ids, minlength=ends.max(initial=0) + 1)
    at, place, total = _sample(sizes[ends].prod(axis=0), rng)
    ends = ends[:, at]
    places = (sizes.cumsum() - sizes)[ends] + np.divmod(place, sizes[ends[1]])
    return np.sort(order[places].T), total


def _sample(counts: Array, rng: np.random.Generator) -> tuple[Array, Array, int]:
    """Of items that come in runs of these `counts`: the run and the place of some; their number."""
    reached, total = np.cumsum(counts, dtype=np.int64), int(counts.sum())
    picks = rng.choice(total, min(total, _POOL), replace=False)
    at = np.searchsorted(reached, picks, side="right")
    return at, picks - (reached - counts)[at], total


def _without(pairs: Array, others: Array) -> Array:
    return pairs[~np.isin(pair_keys(pairs), pair_keys(others))]


def _cut(
    p_same: Callable[[Array], Array], pool: Array, total: int, edges: Array, within: bool
) -> Iterator[tuple[Stratum, Array]]:
    """The `pool` stands for a `total` of pairs, among which the `edges` are ranks."""
    if not len(pool):
        return
    parts = np.split(pool, range(_AT_ONCE, len(pool), _AT_ONCE))
    chances, weight = np.concatenate([p_same(part) for part in parts]), total / len(pool)
    ranked = np.argsort(chances if within else -chances, kind="stable")
    cuts = (edges / weight).astype(int)
    for part in np.split(ranked, cuts[(cuts >= _SMALLEST) & (cuts < 0.8 * len(pool))]):
        chance = float(f"{max(chances[part].mean(), _LEAST_CHANCE):.3g}")
        yield Stratum(within, round(len(part) * weight), chance), pool[part]
