"""Votes on pairs, and the one estimate of how often each annotator errs."""
