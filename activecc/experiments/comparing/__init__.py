"""`compare`: a grid of simulated sessions, and the tables and tests that are read from it."""
