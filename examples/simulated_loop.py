"""Cluster handwritten digits by asking a simulated oracle that gets one answer in twenty wrong."""

from sklearn.metrics import adjusted_rand_score

from activecc import LabelOracle, Session, load_dataset

X, y = load_dataset("digits")
X, y = X[:600], y[:600]
oracle = LabelOracle(y, noise=0.05, random_state=0)
session = Session(X, random_state=0)

for _ in range(4):
    session.run(oracle, budget=40)
    score = adjusted_rand_score(y, session.labels())
    print(f"{session.n_questions:4} answers  ARI {score:.2f}  {session.advice()}")

print(f"Estimated error rate: {session.error_rate:.0%}")
for reason in session.pruned.reasons:
    print("Set aside:", reason)
