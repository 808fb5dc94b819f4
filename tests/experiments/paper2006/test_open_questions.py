import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.preprocessing import StandardScaler

from activecc import ActiveCCError, ConstraintSet, MPCKMeans, coherence, load_dataset
from activecc.experiments import (
    coherence_by_dissimilarity,
    coherence_by_iteration,
    gain_from_choosing_metrics,
    gain_from_choosing_sets,
    random_constraints,
    rank_metrics,
)


def test_no_choice_of_set_beats_hindsight_and_one_set_leaves_no_choice(iris):
    gains = gain_from_choosing_sets(*iris, n_sets=5, n_rounds=4)["mean"]
    assert gains["hindsight"] == gains.max() > 0
    assert not gain_from_choosing_sets(*iris, n_sets=1, n_rounds=2)["mean"].any()


def test_coherence_tells_false_sets_only_under_a_meaningful_dissimilarity(blobs):
    candidates = {"squares": "sqeuclidean", "noise": np.random.default_rng(0).random((120, 120))}
    found = coherence_by_dissimilarity(*blobs, candidates, n_rounds=30)["local"]
    assert found["squares"] > 0.9
    assert found["noise"] == pytest.approx(0.5, abs=0.2)


def test_metrics_of_every_form_are_ranked(blobs):
    X, cs = blobs[0], random_constraints(blobs[1], 40, 0)
    loud = np.column_stack([X, np.random.default_rng(0).normal(0, 100, len(X))])
    candidates = {
        "raw": "euclidean",
        "scaled": StandardScaler(),
        "matrix": cdist(X, X),
        "function": lambda u, v: np.hypot(*(u - v)[:2]),
    }
    ranked = rank_metrics(loud, cs, candidates)
    assert ranked.index[2:].tolist() == ["scaled", "raw"]
    assert ranked.iloc[:2].tolist() == pytest.approx([coherence(X, cs, "graded")] * 2)
    with pytest.raises(ActiveCCError, match="both"):
        rank_metrics(X, ConstraintSet(ml=cs.ml))


def test_gains_of_scalings_are_against_their_mean():
    gains = gain_from_choosing_metrics(*load_dataset("wine"), n_rounds=3)["mean"]
    assert gains.filter(like="always").sum() == pytest.approx(0, abs=1e-9)
    assert gains["hindsight"] >= gains["always standard"] > 0 > gains["always raw"]


def test_the_trace_runs_from_euclidean_to_the_fitted_metric():
    X, y = load_dataset("wine")
    cs, model = random_constraints(y, 40, 0), MPCKMeans(3, random_state=0)
    trace = coherence_by_iteration(X, cs, model, 15)["graded"]
    assert trace[0] == coherence(X, cs, "graded")
    assert trace[15] == coherence(model.fit_transform(X, constraints=cs), cs, "graded") != trace[1]
    with pytest.raises(ActiveCCError, match="one metric"):
        coherence_by_iteration(X, cs, MPCKMeans(per_cluster=True))
