"""Follow coherence while MPCKMeans learns its metric. Writes coherence.png (the `plot` extra)."""

from activecc import MPCKMeans, load_dataset
from activecc.experiments import coherence_by_iteration, random_constraints
from activecc.plots import plot_coherence

X, y = load_dataset("wine")
constraints = random_constraints(y, 50, random_state=0)

table = coherence_by_iteration(X, constraints, MPCKMeans(3), n_iterations=6)
print(table.round(2))
plot_coherence(table).savefig("coherence.png")
