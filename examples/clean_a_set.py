"""Find the wrong constraints in a set, and see what dropping them does for a clusterer."""

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import minmax_scale

from activecc import ConstraintSet, LabelOracle, PCKMeans, load_dataset, prune, write_constraints

X, y = load_dataset("wine")
X = minmax_scale(X)
rng, oracle = np.random.default_rng(0), LabelOracle(y, noise=0.1, random_state=0)
pairs = [rng.choice(len(X), 2, replace=False) for _ in range(250)]
noisy = ConstraintSet.from_pairs(pairs, [oracle(i, j) for i, j in pairs])

result = prune(X, noisy, random_state=0)
print(f"Dropped {len(result.dropped)} of {len(noisy)}. The most suspect:")
for position in np.argsort(-result.suspicion)[:3]:
    print(f"  {result.suspicion[position]:.2f}  {result.explain(position)}")

for name, constraints in (("as given", noisy), ("pruned", result.kept)):
    labels = PCKMeans(3, random_state=0).fit(X, constraints=constraints).labels_
    print(f"PCKMeans, {name}: ARI {adjusted_rand_score(y, labels):.2f}")

write_constraints(result.kept, "wine.constraints")
