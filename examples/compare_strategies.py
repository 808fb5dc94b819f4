"""Compare a strategy of your own with two published ones. Writes curves.csv and curves.png."""

import numpy as np

from activecc.experiments import compare
from activecc.plots import plot_learning_curves


class CoinToss:
    """Asks the pair whose answer is least certain."""

    def score(self, candidates):
        return -np.abs(candidates.p_same - 0.5)


result = compare(
    ["iris"], [CoinToss(), "min-max", "random"], ["pckmeans"], seeds=2, budget=10, step=5
)

print(result.summary()[["strategy", "ari", "ari_area"]].round(2))
print(result.differences("ari").round(2))
result.write("curves.csv")
plot_learning_curves(result).savefig("curves.png")
