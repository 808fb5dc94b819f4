"""The methods of `Session`, by topic."""
