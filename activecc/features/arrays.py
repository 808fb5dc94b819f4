"""Features of a large npy file, which is never copied into memory."""

from __future__ import annotations

import tempfile

import numpy as np

from activecc._arrays import Array, blocks
from activecc._progress import progress
from activecc.errors import InputError
from activecc.features.options import KINDS, DataOptions
from activecc.features.scaling import Scaler
from activecc.io.tables import Table
from activecc.io.tables.table import ArrayStorage

_LARGE_CELLS = 1 << 21
_SAMPLED_CELLS = 1 << 21
_SCALED_CELLS = 1 << 17
# Columns whose ranges differ by less than this factor share a scale already.
_ALIKE = 4.0


def large_array(table: Table, options: DataOptions) -> Array | None:
    """The table's numbers, if they are too many to be read column by column."""
    if not isinstance(table.storage, ArrayStorage) or any(getattr(options, kind) for kind in KINDS):
        return None
    array = table.storage.array
    return array if array.size > _LARGE_CELLS and array.dtype.kind != "U" else None


def sampled_scaler(array: Array, columns: list[int], scale: str | None) -> Scaler:
    size = min(len(array), max(1000, _SAMPLED_CELLS // array.shape[1]))
    rows = np.sort(np.random.default_rng(0).choice(len(array), size, replace=False))
    sample = array[rows][:, columns].astype(float)
    sample[np.isinf(sample)] = np.nan
    sample[:, np.isnan(sample).all(axis=0)] = 0
    if scale is None:
        spread = Scaler.fit(sample, "range").spread
        scale = "none" if spread.max() <= _ALIKE * spread.min() else "range"
    return Scaler.fit(sample, scale)


def scaled_array(array: Array, columns: list[int], scaler: Scaler, table: Table) -> Array:
    """The mapped file itself where it will do, and else a scaled copy in a temporary file."""
    is_run = columns[-1] - columns[0] + 1 == len(columns)
    if scaler.scale == "none" and is_run and array.dtype in (np.float32, np.float64):
        view = array[:, columns[0] : columns[-1] + 1]
        if all(np.isfinite(view[block]).all() for block in blocks(*view.shape)):
            return view
    with tempfile.TemporaryFile() as file, progress("Scaling", len(array)) as reached:
        for block in blocks(len(array), array.shape[1], _SCALED_CELLS):
            values = array[block][:, columns]
            for row in np.flatnonzero(np.isinf(values).any(axis=1))[:1].tolist():
                place = table.place(block.start + row)
                raise InputError(f"{place} has an infinite value. Correct it, or make it NaN.")
            scaled = scaler(values)
            file.write(scaled.tobytes())
            reached(block.stop)
        file.flush()
        return np.memmap(file, scaled.dtype, "r", shape=(len(array), len(columns)))
