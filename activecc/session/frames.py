"""A session's data as a DataFrame, with each row's cluster."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from activecc._arrays import Array
from activecc.describe.duplicates.merging import best_rows
from activecc.describe.duplicates.things import Things, origins
from activecc.features.dataset import Dataset
from activecc.io.frames import column_name
from activecc.io.tables import Column, fold
from activecc.io.tables.cells import is_blank
from activecc.io.tables.table import unused_name
from activecc.predict.subclusters import Subclusters


def with_clusters(
    frame: pd.DataFrame,
    labels: Array,
    confidence: Array,
    names: dict[int, str],
    sub: Subclusters | None,
    dataset: Dataset | None,
) -> pd.DataFrame:
    added: dict[str, Any] = {} if dataset is None else origins(dataset.source)
    added |= {
        "cluster": labels,
        "confidence": confidence.astype(float),
        "cluster_name": [names.get(label, "") for label in labels.tolist()],
    }
    added |= {} if sub is None else sub.columns(labels)
    return _extended(frame, added)


def merged_frame(frame: pd.DataFrame, things: Things) -> pd.DataFrame:
    """One row for each thing. A cell is taken from the `frame`, and so keeps its type."""
    best, ids = list(best_rows(things)), things.dataset.ids
    # The table may begin with some levels of the frame's index.
    own = best[len(best) - frame.shape[1] :]
    cells = {n: frame.iloc[rows, n].reset_index(drop=True) for n, rows in enumerate(own)}
    added = {
        "cluster": things.ids,
        "confidence": things.confidence.astype(float),
        "cluster_name": [things.names.get(cluster, "") for cluster in things.ids.tolist()],
        "n_rows": things.sizes,
        "rows": things.gathered(frame.index if ids is None else np.array(ids, object)),
    }
    return _extended(pd.DataFrame(cells).set_axis(frame.columns, axis=1), added)


def _extended(frame: pd.DataFrame, added: dict[str, Any]) -> pd.DataFrame:
    frame, taken = frame.copy(), {fold(column_name(label)) for label in frame.columns}
    for name, values in added.items():
        frame[unused_name(name, taken)] = values
    return frame


def bare_frame(X: Any, has_columns: bool) -> pd.DataFrame:
    """What `Session` was given. Of distances, a graph or a sparse matrix, only the rows' index."""
    if isinstance(X, nx.Graph):
        return pd.DataFrame(index=pd.Index(list(X), tupleize_cols=False))
    if isinstance(X, pd.DataFrame):
        return X if has_columns else X.iloc[:, :0]
    if has_columns and not sparse.issparse(X):
        return pd.DataFrame(np.asarray(X))
    return pd.DataFrame(index=pd.RangeIndex(np.shape(X)[0]))


def file_frame(dataset: Dataset) -> pd.DataFrame:
    return pd.DataFrame({column.name: _series(column, dataset) for column in dataset.table.columns})


def _series(column: Column, dataset: Dataset) -> pd.Series:
    """The cells as typed, or as numbers where that loses nothing, such as a postcode's first 0."""
    cells = pd.Series([None if is_blank(cell) else cell for cell in column])
    if pd.api.types.infer_dtype(cells) != "string":
        return cells
    # In a file with decimal commas, 1.234 is a whole number.
    has_points = dataset.options.decimal != "," and dataset.table.delimiter != ";"
    is_measure = has_points and (dataset.kind(column) == "number" or dataset.options.distances)
    lossy = r"\s*[+-]?(0\d|\d{16})" if is_measure else r"(?!-?(0|[1-9]\d{0,14})$)"
    if dataset.kind(column) != "text" and not cells.dropna().str.match(lossy).any():
        with suppress(ValueError):
            numbers = pd.to_numeric(cells)
            return numbers if numbers.dtype.kind != "f" else cells.astype(float)
    return cells
