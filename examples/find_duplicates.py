"""Find the duplicates among 3,337 records of schools, and merge them. The true sites answer."""

from sklearn.metrics.cluster import pair_confusion_matrix

from activecc import LabelOracle, open_session

session = open_session("schools", duplicates=True)  # or a path, or a DataFrame
truth = session.to_frame()["label"]
oracle = LabelOracle(truth)

for budget in (0, 25, 75):
    session.run(oracle, budget=budget)
    (_, false), (missed, found) = pair_confusion_matrix(truth, session.labels())
    f1 = 2 * found / (2 * found + false + missed)
    print(f"{session.n_questions} answers: F1 {f1:.2f}  {session.advice()}")

print(session.summary()[["rows", "confidence", "description"]].head())  # the least sure groups
merged = session.merged()
merged.to_csv("schools.merged.csv", index=False)
print(f"Rows before and after: {len(truth)} {len(merged)}")
