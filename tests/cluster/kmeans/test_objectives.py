import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from activecc import ActiveCCError, ConstraintSet, MKMeans, MPCKMeans, PCKMeans, load_dataset
from activecc.cluster.kmeans import separation
from activecc.experiments import random_constraints

FORMS = pytest.mark.parametrize("form", ["diagonal", "full"])


def problem(seed):
    """Data, and weighted constraints that have nothing to do with it."""
    rng = np.random.default_rng(seed)
    pairs = rng.permuted(np.tile(np.arange(40), (30, 1)), axis=1)[:, :2]
    cs = ConstraintSet.from_pairs(pairs, rng.random(30) < 0.5, weights=rng.uniform(0.01, 2, 30))
    return rng.normal(size=(40, 3)) * [1, 5, 0.2], cs


def naive_pckm(X, cs, labels, centres, penalty):
    total, longest = ((X - centres[labels]) ** 2).sum(), pdist(X, "sqeuclidean").max()
    for c in cs:
        if (labels[c.i] == labels[c.j]) != c.must_link:
            length = ((X[c.i] - X[c.j]) ** 2).sum()
            by_distance = 2 * (length if c.must_link else longest - length)
            total += c.weight * (by_distance if penalty == "distance" else penalty)
    return total


def naive_mpckm(X, cs, model):
    matrices = model.metric_ if model.per_cluster else [model.metric_] * model.n_clusters
    A, labels = [np.diag(m) if m.ndim == 1 else m for m in matrices], model.labels_
    total = 0
    for x, h in zip(X, labels, strict=True):
        error = x - model.cluster_centers_[h]
        total += error @ A[h] @ error - np.linalg.slogdet(A[h])[1]
        total += model.ridge * np.diag(A[h]) @ X.var(axis=0)
    if model.per_cluster:
        total += sum(np.diag(a) @ X.var(axis=0) - np.linalg.slogdet(a)[1] for a in A)
    for c in cs:
        step, g, h = X[c.i] - X[c.j], labels[c.i], labels[c.j]
        if c.must_link and g != h:
            total += model.penalty * c.weight * (step @ A[g] @ step + step @ A[h] @ step) / 2
        if not c.must_link and g == h:
            longest = pdist(X, "mahalanobis", VI=A[h]).max() ** 2
            total += model.penalty * c.weight * (longest - step @ A[h] @ step)
    return total


def test_pckm_value_worked_out_on_paper():
    X = np.array([[0], [2], [10], [12]])
    cs = ConstraintSet(ml=[(1, 2)], cl=[(0, 1)], weights=[0.01, 0.01])
    model = PCKMeans(2, init=[[1], [11]]).fit(X, constraints=cs)
    assert (model.labels_.tolist(), model.max_separation_) == ([0, 0, 1, 1], 12)
    assert model.objective_ == pytest.approx(4 + 0.02 * 64 + 0.02 * (144 - 4))


@given(st.integers(0, 999), st.sampled_from(["distance", 3.0]), st.integers(2, 9))
def test_pckm_is_descended_to_where_no_row_gains_by_moving(seed, penalty, k):
    X, cs = problem(seed)
    model = PCKMeans(k, penalty=penalty, tol=0, random_state=seed).fit(X, constraints=cs)
    labels, centres = model.labels_, model.cluster_centers_
    assert model.objective_ == pytest.approx(naive_pckm(X, cs, labels, centres, penalty))
    assert (np.diff(model.objective_history_) <= 1e-9).all()
    for row in cs.pairs[:3, 0]:
        for other in range(k):
            moved = np.where(np.arange(40) == row, other, labels)
            assert naive_pckm(X, cs, moved, centres, penalty) >= model.objective_ - 1e-9


@FORMS
@pytest.mark.parametrize("per_cluster", [False, True])
@pytest.mark.parametrize("kind", [MKMeans, MPCKMeans])
def test_learned_objective_matches_a_naive_one(kind, form, per_cluster):
    for seed in range(8):
        X, cs = problem(seed)
        model = kind(3, form=form, per_cluster=per_cluster, penalty=0.3, random_state=seed)
        model.fit(X, constraints=cs)
        assert model.objective_ == pytest.approx(naive_mpckm(X, cs, model))
        if kind is MPCKMeans:
            assert (np.diff(model.objective_history_) <= 1e-8).all()
        else:
            assert np.array_equal(model.predict(X), model.labels_)


@FORMS
def test_the_metric_is_the_papers_closed_form(form, blobs):
    X, y = blobs
    across, within = np.flatnonzero(y != y[0])[0], np.flatnonzero(y == y[0])[1]
    cs = ConstraintSet(ml=[(0, across)], cl=[(0, within)], weights=[0.02, 0.01])
    model = MKMeans(3, form=form, init=[[0, 0], [8, 0], [0, 8]], ridge=1e-8, tol=0).fit(
        X, constraints=cs
    )
    first, second = np.triu_indices(len(X), 1)
    farthest = pdist(model.transform(X)).argmax()
    steps = X[[0, 0, first[farthest]]] - X[[across, within, second[farthest]]]
    errors = X - model.cluster_centers_[model.labels_]
    scatter = errors.T @ errors + (steps.T * [0.02, -0.01, 0.01]) @ steps
    expected = len(X) * np.linalg.inv(scatter) if form == "full" else len(X) / np.diag(scatter)
    assert model.metric_ == pytest.approx(expected, rel=1e-4)


@FORMS
def test_a_learned_metric_sees_past_a_loud_column(form):
    X, y = load_dataset("wine")  # unscaled, so that proline drowns the other twelve columns
    cs = random_constraints(y, 100, 0)
    model = MPCKMeans(3, form=form).fit(X, constraints=cs)
    plain = PCKMeans(3, random_state=0).fit(X, constraints=cs)
    assert (
        adjusted_rand_score(y, model.labels_) > 0.85 > 0.6 > adjusted_rand_score(y, plain.labels_)
    )
    A = model.metric_ if form == "full" else np.diag(model.metric_)
    assert pdist(model.transform(X)) == pytest.approx(pdist(X, "mahalanobis", VI=A))


def test_transform_needs_one_metric(iris):
    assert not hasattr(MPCKMeans(per_cluster=True), "transform")
    model = MPCKMeans(3, random_state=0).set_output(transform="pandas")
    assert model.fit_transform(iris[0]).columns.tolist() == ["x0", "x1", "x2", "x3"]


def test_a_huge_full_metric_is_refused():
    with pytest.raises(ActiveCCError, match="diagonal"):
        MPCKMeans(2, form="full").fit(sparse.eye_array(5_000))


@pytest.mark.parametrize(("pair", "centres"), [(-14, [-2.5, 10]), (-15, [43 / 12, -15])])
def test_the_start_is_by_weighted_farthest_first(pair, centres):
    # After the largest group, at 0, four rows at 10 weigh as much as two at 10·√2 = 14.1.
    X = np.repeat([0.0, 10, pair, 1], [5, 4, 2, 3])[:, None]
    model = PCKMeans(2, init="groups", max_iter=1).fit(X, ml=ConstraintSet.from_labels(X[:, 0]).ml)
    assert model.cluster_centers_.ravel() == pytest.approx(centres)


@pytest.mark.parametrize("columns", [2, 30])
def test_separation_is_exact_or_a_bound(columns, monkeypatch):
    X = np.random.default_rng(0).normal(3, size=(600, columns))
    longest = pdist(X).max()
    for given_as in (X, sparse.csr_array(X)):
        assert PCKMeans(2).fit(given_as, cl=[(0, 1)]).max_separation_ == pytest.approx(longest)
    monkeypatch.setattr(separation, "MAX_EXACT_ROWS", 100)
    monkeypatch.setattr(separation, "_OUTER_ROWS", 50)
    model = PCKMeans(2).fit(X, cl=[(0, 1)])
    assert model.max_separation_is_exact_ == (columns == 2)
    assert 1 - 1e-9 < model.max_separation_ / longest < (1 + 1e-9 if columns == 2 else 2)
