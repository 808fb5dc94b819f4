"""Experiments: the 2006 paper, its open questions, and comparisons of methods."""
