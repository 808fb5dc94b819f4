"""The question box inside Jupyter."""
