"""Rank scalings by the coherence of some constraints, and measure what that choice gains."""

from activecc import load_dataset
from activecc.experiments import gain_from_choosing_metrics, random_constraints, rank_metrics

X, y = load_dataset("wine")
print(rank_metrics(X, random_constraints(y, 50, random_state=0)).round(2).to_string())

print("\nRand points over a random scaling:")
print(gain_from_choosing_metrics(X, y, n_rounds=10).round(1))
