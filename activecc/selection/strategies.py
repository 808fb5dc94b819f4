"""Strategies score candidate pairs. Picking among them is the selector's job."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from activecc._arrays import Array, Matrix, Pair
from activecc.constraints import ConstraintSet
from activecc.errors import InputError
from activecc.selection.baselines import BASELINES
from activecc.selection.view import Proposer, View

_RANDOM_DRAWS = 200  # before open pairs are searched for,
_SEARCHED_ROWS = 2_000  # in the end among all pairs of so many rows


@dataclass(frozen=True)
class Candidates:
    """The pairs on offer. All but the last three attributes hold one value for each pair.

    Attributes
    ----------
    i, j : the rows, `i` < `j`
    p_same : the chance that they belong together
    informativeness : the chance that the answer changes the current groups
    coherence : the expected graded coherence with the constraints held
    reach : the pairs of rows that a surprising answer would put right
    X : the session's features
    constraints : the constraints held, after pruning
    rng : a generator that follows from the session's seed

    Examples
    --------
    A strategy that asks the pair whose answer is least certain:

    >>> from activecc import Session, load_dataset
    >>> class LeastCertain:
    ...     def score(self, candidates):
    ...         return -abs(candidates.p_same - 0.5)
    >>> X, _ = load_dataset("iris")
    >>> round(Session(X, strategy=LeastCertain(), random_state=0).ask().p_same, 1)
    0.5
    """

    i: Array
    j: Array
    p_same: Array
    informativeness: Array
    coherence: Array
    reach: Array
    X: Matrix
    constraints: ConstraintSet
    rng: np.random.Generator

    def __len__(self) -> int:
        return len(self.i)


@runtime_checkable
class Strategy(Protocol):
    def score(self, candidates: Candidates) -> Array:
        """One number for each candidate. The highest is asked."""
        ...


class Product:
    """Scores by the product of some of the candidates' attributes."""

    def __init__(self, *factors: str) -> None:
        self.factors = factors

    def score(self, candidates: Candidates) -> Array:
        return np.prod([getattr(candidates, factor) for factor in self.factors], axis=0)


class RandomScores:
    """Any pair of the shortlist: the fair control for a strategy that only ranks it."""

    def score(self, candidates: Candidates) -> Array:
        return candidates.rng.random(len(candidates))


class RandomPairs:
    """Any open pair, all equally likely."""

    def propose(self, view: View) -> Iterator[Pair]:
        rows, misses = view.rows, 0
        while len(rows) > 1 and misses < _RANDOM_DRAWS:
            i, j = rows[view.rng.integers(len(rows), size=2)].tolist()
            misses += 1
            if i != j and view.is_open(i, j):
                yield i, j
        # Few pairs are open, so look at one row of each must-link group first.
        groups = view.constraints.groups()
        spare = np.setdiff1d(rows, [row for group in groups for row in group[1:]])
        for some in (spare, rows[:_SEARCHED_ROWS]):
            shuffled = view.rng.permutation(some).tolist()
            yield from ((i, j) for n, i in enumerate(shuffled) for j in shuffled[:n])


STRATEGIES: dict[str, Callable[[], Strategy | Proposer]] = {
    "default": lambda: Product("informativeness", "reach", "coherence"),
    "informativeness": lambda: Product("informativeness"),
    "coherence": lambda: Product("coherence"),
    "random": RandomPairs,
    "random-shortlist": RandomScores,
    **BASELINES,
}


def make_strategy(strategy: object) -> Strategy | Proposer:
    if isinstance(strategy, str) and strategy.lower() in STRATEGIES:
        return STRATEGIES[strategy.lower()]()
    if isinstance(strategy, Strategy | Proposer) and not isinstance(strategy, type):
        return strategy
    raise InputError(
        f"There is no strategy {strategy!r}. Choose one of {', '.join(STRATEGIES)}, "
        "or pass an object with a score(candidates) or a propose(view) method."
    )
