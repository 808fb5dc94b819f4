"""Constraint sets, their closure and conflicts, and their file formats."""

from activecc.constraints.constraint_set import Conflict, Constraint, ConstraintSet

__all__ = ["Conflict", "Constraint", "ConstraintSet"]
