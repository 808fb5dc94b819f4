"""Cluster data by answering a few same-or-different questions."""

from activecc.constraints import Conflict, Constraint, ConstraintSet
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
]
