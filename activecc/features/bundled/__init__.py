"""The data sets that come with the package. bundled/CREDITS.md names their sources."""

from __future__ import annotations

from pathlib import Path

import pandas as pd
from sklearn import datasets

from activecc._arrays import Array
from activecc.errors import InputError
from activecc.features.words import WordVectors

BUNDLED_FOLDER = Path(__file__).parent
BUNDLED = ("iris", "wine", "wdbc", "digits", "glass", "ionosphere", "banking10", "schools")
WITH_DUPLICATES = ("schools",)  # records as they were typed, which have no features
TRUTH_COLUMN = "label"

_FROM_SCIKIT_LEARN = {
    "iris": datasets.load_iris,
    "wine": datasets.load_wine,
    "wdbc": datasets.load_breast_cancer,
    "digits": datasets.load_digits,
}


def bundled_frame(name: str) -> pd.DataFrame:
    """A bundled set as a table whose last column is the truth."""
    if name not in BUNDLED:
        raise InputError(f"There is no bundled set {name!r}. Choose from {', '.join(BUNDLED)}.")
    if name in WITH_DUPLICATES:
        return pd.read_csv(BUNDLED_FOLDER / f"{name}.csv", dtype=str, keep_default_na=False)
    if name not in _FROM_SCIKIT_LEARN:
        return pd.read_csv(BUNDLED_FOLDER / f"{name}.csv")
    bunch = _FROM_SCIKIT_LEARN[name]()
    frame = pd.DataFrame(bunch.data, columns=[str(column) for column in bunch.feature_names])
    return frame.assign(**{TRUTH_COLUMN: bunch.target_names[bunch.target]})


def load_dataset(name: str) -> tuple[Array, Array]:
    """Load a bundled data set.

    Parameters
    ----------
    name : {"iris", "wine", "wdbc", "digits", "glass", "ionosphere", "banking10"}

    Returns
    -------
    X : array of shape (rows, features)
        The published measurements, unscaled. For banking10, the texts' TF-IDF features.
    y : array of shape (rows,)
        The true classes, numbered from 0 in the order of their first row.

    Examples
    --------
    >>> from activecc import load_dataset
    >>> X, y = load_dataset("iris")
    >>> X.shape
    (150, 4)
    >>> X[0].tolist()
    [5.1, 3.5, 1.4, 0.2]
    >>> y[[0, 50, 100]].tolist()
    [0, 1, 2]
    """
    if name in WITH_DUPLICATES:
        raise InputError(
            f"{name} holds records with duplicates, and has no features. Use it with "
            f"--duplicates, or as open_session({name!r}, duplicates=True)."
        )
    frame = bundled_frame(name)
    y = pd.factorize(frame.pop(TRUTH_COLUMN))[0]
    if "text" in frame:
        texts = list(frame["text"])
        return WordVectors.fit(texts).encode(texts), y
    return frame.to_numpy(dtype=float), y
