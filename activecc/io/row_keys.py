"""How a journal recognises its data and each row. Stored journals depend on these hashes."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from activecc._arrays import Array, Matrix, blocks

RowName = int | str

MOST_MARKS = 1 << 14


@dataclass(frozen=True)
class RowKeys:
    """A 64-bit digest of each record as the user wrote it, and each record's id if it has one."""

    digests: Array
    ids: Sequence[str] | None = None
    # Where a row is in the user's file, for messages.
    place: Callable[[int], str] = "row {} (from 0)".format

    def fingerprint(self) -> str:
        return "records:" + hashlib.sha256(self.digests.astype("<u8").tobytes()).hexdigest()

    def marks(self, n_rows: int) -> str:
        """16 bits for each of the first `n_rows` rows, or for each run, to show which changed."""
        digests, run = self.digests[:n_rows], run_length(n_rows)
        # Odd weights, so that a run's mark depends on its order.
        weighted = digests * (np.arange(len(digests), dtype=np.uint64) % run * 2 + 1)
        sums = np.add.reduceat(weighted, np.arange(0, len(digests), run))
        return base64.b64encode(sums.astype("<u2").tobytes()).decode()

    def digest(self, row: int) -> str:
        return f"{int(self.digests[row]):016x}"

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.ids or ())}


def run_length(n_rows: int) -> int:
    return -(-n_rows // MOST_MARKS)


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
