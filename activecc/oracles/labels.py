"""An oracle that answers from true labels."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.metrics import euclidean_distances

from activecc._arrays import Array, Matrix, Seed, as_generator, blocks, check_features, draw_seed
from activecc.constraints.checks import check_pairs, check_rows
from activecc.errors import InputError


class Queryable(Protocol):
    def query(self, i: int, j: int) -> bool | None: ...


Oracle = Callable[[int, int], bool | None] | Queryable


class LabelOracle:
    """A simulated annotator, who answers from the true labels.

    A pair gets the same answer each time that it is asked, whether that answer is right or wrong.

    Parameters
    ----------
    y : array of shape (n_rows,)
        The true class of each row. A row labelled None or NaN always gets a don't-know.
    noise : float
        The chance that an answer is wrong, averaged over all pairs.
    dont_know : float
        The chance of a don't-know.
    mistakes : "uniform" or "borderline"
        Where the wrong answers fall: on any pair alike, or mostly on pairs with a row that lies
        between classes.
    X : array of shape (n_rows, n_features), optional
        The features, which "borderline" needs.
    random_state : int, optional
        The seed of the mistakes and the don't-knows.

    Examples
    --------
    >>> from activecc import LabelOracle
    >>> oracle = LabelOracle(["cat", "cat", "dog", None])
    >>> oracle.query(0, 1), oracle.query(0, 2), oracle.query(0, 3)
    (True, False, None)

    All these rows are of one class, so each "different" is a mistake.

    >>> careless = LabelOracle(["cat"] * 101, noise=0.2, random_state=0)
    >>> [careless.query(0, row) for row in range(1, 101)].count(False)
    16
    """

    def __init__(
        self,
        y: Iterable[Any],
        noise: float = 0.0,
        *,
        dont_know: float = 0.0,
        mistakes: str = "uniform",
        X: Matrix = None,
        random_state: Seed = None,
    ) -> None:
        for name, chance in (("noise", noise), ("dont_know", dont_know)):
            if not 0 <= chance <= 1:
                raise InputError(f"{name} must be between 0 and 1, not {chance}.")
        if mistakes not in ("uniform", "borderline"):
            raise InputError(f"mistakes must be 'uniform' or 'borderline', not {mistakes!r}.")
        self.noise, self.dont_know = noise, dont_know
        self._classes = pd.factorize(pd.Series(list(y), dtype=object))[0]
        self._seed = draw_seed(as_generator(random_state))
        self._hardness = None if mistakes == "uniform" else _hardness(X, self._classes)

    def query(self, i: int, j: int) -> bool | None:
        """Answer True for the same class, False for different ones, and None for don't know."""
        pair = check_pairs([(i, j)])
        check_rows(pair, len(self._classes))
        i, j = pair[0].tolist()
        slip, shrug = np.random.default_rng([self._seed, i, j]).random(2)
        if shrug < self.dont_know or min(self._classes[i], self._classes[j]) < 0:
            return None
        return bool((self._classes[i] == self._classes[j]) != (slip < self._error_chance(i, j)))

    def __call__(self, i: int, j: int) -> bool | None:
        return self.query(i, j)

    def _error_chance(self, i: int, j: int) -> float:
        if self._hardness is None or not 0 < self.noise < 0.5:
            return self.noise
        # The hardest pairs are a toss of a coin. Over uniform ranks ½·max(u, v)ᵖ has mean 1/(p+2).
        return 0.5 * max(self._hardness[i], self._hardness[j]) ** (1 / self.noise - 2)


def _hardness(X: Matrix, classes: Array) -> Array:
    """Each row's rank, in (0, 1), by its distance to its own class's mean against the next one."""
    if X is None:
        raise InputError("mistakes='borderline' needs the features: pass X=.")
    X = check_features(X)
    if X.shape[0] != len(classes):
        raise InputError(f"X has {X.shape[0]} rows but y has {len(classes)} labels.")
    means = np.vstack([np.asarray(X[classes == c].mean(axis=0)) for c in range(classes.max() + 1)])
    margin = np.empty(len(classes))
    for block in blocks(len(classes), len(means)):
        distances = euclidean_distances(X[block], means)
        cell = np.arange(len(distances)), classes[block]
        own = distances[cell]
        distances[cell] = np.inf
        margin[block] = own / (own + distances.min(axis=1) + 1e-30)
    return (rankdata(margin) - 0.5) / len(margin)
