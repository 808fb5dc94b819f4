"""Formats that state their own columns and types: Parquet and npy."""

from __future__ import annotations

from pathlib import Path
from typing import IO, Any

import numpy as np

from activecc._extras import require
from activecc._limits import MAX_DENSE_COLUMNS, MAX_ROWS, check_limit
from activecc._progress import progress
from activecc.errors import InputError
from activecc.io.tables.table import (
    ArrayStorage,
    Cells,
    OriginalFile,
    SpooledStorage,
    Table,
    block_rows,
)

_TOO_MANY_ROWS = "Label a sample, then assign the rest."


def read_parquet(raw: IO[bytes], origin: str) -> Table:
    arrow, parquet = require("pyarrow", "parquet"), require("pyarrow.parquet", "parquet")

    def cells(column: Any) -> Cells:
        is_whole = arrow.types.is_integer(column.type) and not column.null_count
        if is_whole or arrow.types.is_floating(column.type):
            return column.to_numpy(zero_copy_only=False)
        return column.to_pylist()

    storage = SpooledStorage()
    try:
        file = parquet.ParquetFile(raw)
        check_limit(file.metadata.num_rows, MAX_ROWS, "rows", _TOO_MANY_ROWS)
        names = [n for n in file.schema_arrow.names if not n.startswith("__index_level_")]
        with progress(f"Reading {origin}", file.metadata.num_rows) as reached:
            for batch in file.iter_batches(block_rows(len(names)), columns=names):
                storage.add([cells(column) for column in batch.columns])
                reached(storage.starts[-1])
    except arrow.ArrowException as error:
        raise InputError(
            f"{origin} is not a whole Parquet file ({error}). Save it again."
        ) from error
    table = Table(origin, names, storage)
    table.is_typed, table.original = True, OriginalFile(raw, "parquet")
    return table


def read_array(path: Path, origin: str) -> Table:
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{origin} is not a whole array of numbers. Save it with numpy.save, as floats."
        ) from error
    if array.ndim == 0 or array.size == 0:
        raise InputError(f"{origin} is empty.")
    check_limit(len(array), MAX_ROWS, "rows", _TOO_MANY_ROWS)
    if array.dtype.names:
        return Table.from_columns(origin, {name: array[name] for name in array.dtype.names})
    if array.dtype.kind not in "biufU":
        raise InputError(f"{origin} holds {array.dtype} values. Save it as floats.")
    array = array.reshape(len(array), -1)
    check_limit(array.shape[1], MAX_DENSE_COLUMNS, "columns", "Reduce them first.")
    return Table(origin, array.shape[1], ArrayStorage(array))
