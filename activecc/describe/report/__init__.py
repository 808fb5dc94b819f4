"""A page on the groups, for a colleague."""
