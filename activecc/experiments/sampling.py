"""Labelled data, and random constraint sets as papers draw them."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from activecc._arrays import Array, Matrix, Seed, as_generator, check_count, check_features
from activecc.constraints import ConstraintSet
from activecc.errors import InputError
from activecc.measures.ranking import random_pairs


def random_constraints(y: Any, size: int, random_state: Seed = None) -> ConstraintSet:
    """Draw distinct pairs of rows uniformly, and answer them from the true classes.

    Parameters
    ----------
    y : array of shape (n_rows,)
        The true classes.
    size : int
        The number of pairs.
    random_state : int, optional
        The seed of the draw.

    Examples
    --------
    >>> from activecc.experiments import random_constraints
    >>> constraints = random_constraints(["cat", "cat", "dog"], size=3, random_state=0)
    >>> constraints.ml, sorted(constraints.cl)
    ([(0, 1)], [(0, 2), (1, 2)])
    """
    classes = class_codes(y)
    if check_count(size, "size", least=0) > len(classes) * (len(classes) - 1) // 2:
        raise InputError(f"{len(classes)} rows do not make {size} pairs. Ask for fewer.")
    pairs = random_pairs(len(classes), size, as_generator(random_state))
    return ConstraintSet.from_pairs(pairs, np.equal(*classes[pairs.T]), n_rows=len(classes))


def class_codes(y: Any) -> Array:
    """True labels as 0, 1, 2…"""
    if np.ndim(y) != 1:
        raise InputError("The true labels must be one column, with a value for each row.")
    codes = pd.factorize(np.asarray(y))[0]
    if (codes < 0).any():
        raise InputError(f"Row {codes.argmin()} has no true label. Fill it in or drop the row.")
    return codes


def labelled(X: Matrix, y: Any) -> tuple[Matrix, Array, int]:
    """Checked features, class codes and the number of classes."""
    X, classes = check_features(X), class_codes(y)
    if len(classes) != X.shape[0]:
        raise InputError(f"X has {X.shape[0]} rows but there are {len(classes)} true labels.")
    return X, classes, int(classes.max()) + 1
