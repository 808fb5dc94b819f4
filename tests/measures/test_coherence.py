from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, cityblock

from activecc import ActiveCCError, ConstraintSet, coherence
from activecc.experiments import random_constraints
from activecc.measures import estimate_coherence, local, overlap

KINDS = ["strict", "graded", "local"]


def covered(X, a, b):
    step = X[b[1]] - X[b[0]]
    if not step.any():
        return 0
    t = [(X[end] - X[b[0]]) @ step / (step @ step) for end in a]
    return round(max(0, min(1, max(t)) - max(0, min(t))), 11)


def naive_pair(X, kind, ml, cl):
    if kind == "graded":
        return 1 - covered(X, ml, cl)
    return covered(X, ml, cl) == 0 and covered(X, cl, ml) == 0


def naive_values(X, cs, kind):
    if kind != "local":
        counts = np.array([[naive_pair(X, kind, ml, cl) for cl in cs.cl] for ml in cs.ml])
        values = np.empty(len(cs))
        values[cs.must_link], values[~cs.must_link] = counts.mean(axis=1), counts.mean(axis=0)
        return values
    d, values = cdist(X, X), []
    for n, a in enumerate(cs):
        others = [b for m, b in enumerate(cs) if m != n]
        gaps = np.array([min(d[a.i, b.i] + d[a.j, b.j], d[a.i, b.j] + d[a.j, b.i]) for b in others])
        weights = np.exp(-((2 * gaps / np.sort(gaps)[:10][-1]) ** 2))
        values.append(np.average([b.must_link == a.must_link for b in others], weights=weights))
    return np.array(values)


@pytest.mark.parametrize(
    ("must_link", "strict", "graded"),
    [
        ([(1, 1), (2, 1)], 0, 0.75),  # parallel, over a quarter of the cannot-link
        ([(2, 1), (2, 3)], 1, 1),  # orthogonal
        ([(5, 0), (7, 0)], 1, 1),  # on the same line, beyond the end
        ([(-1, 1), (9, 1)], 0, 0),  # covers all of it
        ([(5, 3), (6, 4)], 1, 1),  # oblique, and clear both ways
        ([(5, -4), (6, -1)], 0, 1),  # only the cannot-link's projection overlaps
        ([(2, 2), (2, 2)], 1, 1),  # identical rows
    ],
)
def test_values_worked_out_on_paper(must_link, strict, graded):
    X, cs = np.array([*must_link, (0, 0), (4, 0)]), ConstraintSet([(0, 1)], [(2, 3)])
    assert coherence(X, cs) == strict
    assert coherence(X, cs, "graded") == pytest.approx(graded)


def test_local_value_worked_out_on_paper():
    X = np.array([[0], [10], [1], [11], [2], [12]])
    values = coherence(X, ConstraintSet([(0, 1), (2, 3)], [(4, 5)]), "local", per_constraint=True)
    assert values == pytest.approx([1 / (1 + np.exp(-3)), 0.5, 0])


def test_a_shared_end_overlaps_only_at_an_acute_angle():
    X, cs = np.array([[0.1, 0.7], [-0.3, 1.9], [2.3, 0.7]]) + 1e6, ConstraintSet([(0, 1)], [(0, 2)])
    assert coherence(X, cs) == 1
    X[1, 0] += 1
    assert coherence(X, cs) == 0


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [7, 60])
def test_matches_a_naive_version(iris, kind, size, monkeypatch):
    monkeypatch.setattr(overlap, "_TILE", 16)
    monkeypatch.setattr(local, "_TILE", 16)
    X, cs = iris[0], random_constraints(iris[1], size, 1)
    expected = naive_values(X, cs, kind)
    assert coherence(X, cs, kind, per_constraint=True) == pytest.approx(expected)
    mean = expected.mean() if kind == "local" else expected[cs.must_link].mean()
    assert estimate_coherence(sparse.csr_array(X), cs, kind) == pytest.approx((mean, 0))


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_disagrees_in_a_set_of_one_type(iris, kind):
    for cs in (ConstraintSet(), ConstraintSet(ml=[(0, 1)]), ConstraintSet(cl=[(0, 1), (1, 2)])):
        assert coherence(iris[0], cs, kind) == 1
        assert coherence(iris[0], cs, kind, per_constraint=True).tolist() == [1] * len(cs)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
def test_a_cannot_link_between_identical_rows_overlaps_nothing(metric):
    X = np.tile(np.random.default_rng(0).normal(size=(30, 7)), (2, 1))
    cs = ConstraintSet([(n, n + 1) for n in range(29)], [(n, n + 30) for n in range(30)])
    assert coherence(X, cs, metric=metric) == 1


def test_many_repeats_make_a_vicinity_of_their_own(iris):
    cs = ConstraintSet(ml=[(0, 1)] * 12 + [(5, 6)], cl=[(0, 1)])
    assert coherence(iris[0], cs, "local", per_constraint=True)[0] == pytest.approx(11 / 12)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "metric", ["cosine", "chebyshev", "sqeuclidean", "seuclidean", "mahalanobis", cityblock]
)
def test_names_functions_and_matrices_agree(iris, kind, metric):
    X, cs = iris[0] + 0.1, random_constraints(iris[1], 20, 0)
    expected = coherence(cdist(X, X, metric), cs, kind, metric="precomputed")
    assert coherence(X, cs, kind, metric=metric) == pytest.approx(expected)
    assert expected != pytest.approx(coherence(X, cs, kind)) or kind == "strict"


def test_an_asymmetric_matrix_counts_with_its_mean(iris):
    D, cs = np.random.default_rng(0).random((150, 150)), random_constraints(iris[1], 30, 0)
    graded = partial(coherence, constraints=cs, kind="graded", metric="precomputed")
    assert graded(D) == pytest.approx(graded((D + D.T) / 2 * (1 - np.eye(150))))


@pytest.mark.parametrize("kind", KINDS)
def test_a_sample_is_within_its_stated_error(iris, kind, monkeypatch):
    X, cs = iris[0], random_constraints(iris[1], 800, 0)
    exact = coherence(X, cs, kind)
    monkeypatch.setattr(overlap, "MAX_EXACT_PAIRS", 1_000)
    monkeypatch.setattr(local, "MAX_EXACT_CONSTRAINTS", 500)
    values, errors = np.transpose(
        [estimate_coherence(X, cs, kind, random_state=s) for s in range(12)]
    )
    assert 0.1 < np.sqrt(np.mean(((values - exact) / errors) ** 2)) < 1.6


def test_the_approximate_vicinity_is_close_to_the_exact_one(iris, monkeypatch):
    X, true = iris[0], random_constraints(iris[1], 1_500, 0)
    cs = ConstraintSet.from_pairs(true.pairs, true.must_link ^ (np.arange(1_500) < 150))
    exact = local.local_coherence(X, cs)
    monkeypatch.setattr(local, "MAX_EXACT_CONSTRAINTS", 500)
    assert 0 < np.abs(local.local_coherence(X, cs) - exact).mean() < 0.02
    assert exact[:150].mean() < 0.3 < 0.7 < exact[150:].mean()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kind": "loose"}, "kind"),
        ({"metric": "nearness"}, "cdist"),
        ({"metric": "precomputed"}, "square"),
        ({"metric": np.eye(150)}, "precomputed"),
        ({"metric": lambda u, v: -1.0}, "negative"),
        ({"constraints": ConstraintSet([(0, 150)])}, "out of range"),
    ],
)
def test_bad_input_names_the_cause(iris, options, cause):
    with pytest.raises(ActiveCCError, match=cause):
        coherence(iris[0], **{"constraints": ConstraintSet([(0, 1)], [(2, 3)]), **options})
