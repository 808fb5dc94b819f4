"""Cluster data by answering a few same-or-different questions."""

from activecc.constraints import Conflict, Constraint, ConstraintSet
from activecc.constraints.formats import read_constraints, write_constraints
from activecc.data import load_dataset
from activecc.errors import (
    ActiveCCError,
    ActiveCCWarning,
    ConflictError,
    GaveUpError,
    InfeasibleError,
)
from activecc.oracles import LabelOracle

__version__ = "0.1.0"

__all__ = [
    "ActiveCCError",
    "ActiveCCWarning",
    "Conflict",
    "ConflictError",
    "Constraint",
    "ConstraintSet",
    "GaveUpError",
    "InfeasibleError",
    "LabelOracle",
    "load_dataset",
    "read_constraints",
    "write_constraints",
]
