"""Constraint files, read and written. docs/reference/constraint-files.md shows each format."""

from activecc.io.constraint_files.files import FORMATS, read_constraints, write_constraints

__all__ = ["FORMATS", "read_constraints", "write_constraints"]
