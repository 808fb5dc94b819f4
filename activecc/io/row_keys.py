"""How a journal recognises its data and each row. Stored journals depend on these hashes."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from activecc._arrays import Array, Matrix, blocks
from activecc.io.sketches import matrix_digests, matrix_sketches


@dataclass(frozen=True)
class RowKeys:
    """A 64-bit digest of each record as the user wrote it, and each record's id if it has one."""

    digests: Array
    ids: Sequence[str] | None = None
    # Where a row is in the user's file, for messages.
    place: Callable[[int], str] = "row {} (from 0)".format
    sketch: Callable[[], Array] | None = None

    def fingerprint(self) -> str:
        return "records:" + hashlib.sha256(self.digests.astype("<u8").tobytes()).hexdigest()

    @cached_property
    def sketches(self) -> Array:
        """0 for rows whose likeness cannot be told from their cells."""
        return np.zeros_like(self.digests) if self.sketch is None else self.sketch()

    def digest(self, row: int) -> str:
        return f"{int(self.digests[row]):016x}"

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.ids or ())}


def matrix_keys(X: Matrix) -> RowKeys:
    # A square matrix may hold distances, all of whose rows change when two are swapped.
    is_square = np.shape(X)[0] == np.shape(X)[1]
    return RowKeys(matrix_digests(X), sketch=None if is_square else partial(matrix_sketches, X))


def features_fingerprint(X: Matrix) -> str:
    """A hash of the values in single precision, so that X's dtype and layout do not matter."""
    digest = hashlib.sha256(repr(tuple(map(int, np.shape(X)))).encode())
    with np.errstate(over="ignore"):
        if sparse.issparse(X):
            X = sparse.csr_array(X, copy=True)
            X.sum_duplicates()
            X.eliminate_zeros()
            for part, dtype in ((X.indptr, "<i8"), (X.indices, "<i8"), (X.data, "<f4")):
                digest.update(part.astype(dtype).tobytes())
        else:
            X = np.asarray(X)
            for block in blocks(*X.shape):
                digest.update(X[block].astype("<f4").tobytes())
    return "features:" + digest.hexdigest()
