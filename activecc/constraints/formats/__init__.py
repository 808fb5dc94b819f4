"""Constraint files."""

from pathlib import Path

import numpy as np

from activecc._files import PathLike, reading, replacing
from activecc.constraints.constraint_set import ConstraintSet


def read_constraints(path: PathLike) -> ConstraintSet:
    """Read lines of `i j 1` (must-link) and `i j -1` (cannot-link), with rows counted from 0."""
    with reading(Path(path)):
        lines = np.loadtxt(path, dtype=int, ndmin=2)
    return ConstraintSet.from_pairs(lines[:, :2], lines[:, 2])


def write_constraints(constraints: ConstraintSet, path: PathLike) -> None:
    """Write what `read_constraints` reads."""
    with replacing(path) as draft:
        np.savetxt(draft, np.column_stack(constraints.to_pairs()), fmt="%d")
