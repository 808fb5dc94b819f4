"""Rank constraint sets by informativeness and coherence, and measure what that choice gains."""

from activecc import COPKMeans, load_dataset, rank_sets
from activecc.experiments import gain_from_choosing_sets, random_constraints

X, y = load_dataset("iris")
sets = {f"set {seed}": random_constraints(y, 25, random_state=seed) for seed in range(5)}

for one in rank_sets(X, sets, COPKMeans(3, random_state=0)):
    print(f"{one.name}: informativeness {one.informativeness:.2f}, coherence {one.coherence:.2f}")

print("\nRand points over a random one of 20 sets:")
print(gain_from_choosing_sets(X, y, n_rounds=5).round(1))
