"""Constrained clusterers."""
