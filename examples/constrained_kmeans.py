"""The four k-means variants under the same constraints, on data whose columns differ in scale."""

from sklearn.metrics import adjusted_rand_score

from activecc import COPKMeans, MKMeans, MPCKMeans, PCKMeans, informativeness, load_dataset
from activecc.experiments import random_constraints

X, y = load_dataset("wine")
constraints = random_constraints(y, 100, random_state=0)

for algorithm in (COPKMeans, PCKMeans, MKMeans, MPCKMeans):
    labels = algorithm(n_clusters=3, random_state=0).fit_predict(X, constraints=constraints)
    ari, violated = adjusted_rand_score(y, labels), informativeness(X, constraints, labels)
    print(f"{algorithm.__name__:<10} ARI {ari:.2f}, violates {violated:.0%}")
