"""The labelled data that the benchmarks run on."""

from __future__ import annotations

from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from sklearn.preprocessing import minmax_scale

from activecc._arrays import Array
from activecc._files import reading
from activecc.errors import InputError
from activecc.experiments.sampling import class_codes, labelled
from activecc.features.bundled import BUNDLED, load_dataset
from activecc.features.encoders import read_categories
from activecc.io.tables import Column, read_table
from activecc.io.tables.numbers import decimal_evidence, parse_numbers

# Features and classes, by the data set's name.
Datasets = dict[str, tuple[Array, Array]]


def read_labelled(source: str | Path) -> tuple[Array, Array]:
    """Features and classes of a bundled set, a table of numbers that ends in the class, or an npz.

    An npz file's arrays X and label are taken as they are. The others are scaled to 0–1.
    """
    if Path(source).suffix.lower() == ".npz":
        return _read_arrays(Path(source))
    X, y = load_dataset(str(source)) if source in BUNDLED else _read_table(Path(source))
    return minmax_scale(X), class_codes(y)


def _read_table(path: Path) -> tuple[Array, Array]:
    table = read_table(path)
    *numbers, last = table.columns
    if not numbers or not len(table):
        raise InputError(f"{path} must be a table of numbers whose last column is the class.")
    X = np.column_stack([_read_numbers(column) for column in numbers])
    classes, names = read_categories(last)
    for row in np.flatnonzero(np.array(names)[classes] == "")[:1].tolist():
        raise InputError(f"{table.place(row)} has no class in the last column, {last.name!r}.")
    return X, classes


def _read_numbers(column: Column) -> Array:
    mark = decimal_evidence(column.sample(300)) or "."
    values = np.concatenate([parse_numbers(cells, mark) for cells in column.chunks()])
    for row in np.flatnonzero(~np.isfinite(values))[:1].tolist():
        raise InputError(
            f"{column.table.place(row)} has no number in {column.name!r}. "
            "A benchmark takes a full table of numbers whose last column is the class."
        )
    return values


def _read_arrays(path: Path) -> tuple[Array, Array]:
    try:
        with reading(path), path.open("rb") as file:
            arrays = np.load(file)
            X, y = arrays["X"], arrays["label"]
    except (BadZipFile, EOFError, LookupError, ValueError) as error:
        raise InputError(
            f"{path} must be an npz file with the arrays X and label: {error}"
        ) from error
    return labelled(X, y)[:2]
