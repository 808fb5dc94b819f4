import os
from functools import partial

import networkx as nx
import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy.spatial.distance import cdist, minkowski

from activecc import ActiveCCError, ActiveCCWarning, PCKMeans
from activecc.experiments import compare
from activecc.experiments.comparing.saved_cells import fingerprint
from activecc.experiments.workers import Failure, as_finished

pytestmark = pytest.mark.slow

SMALL = {"seeds": 2, "budget": 5, "step": 3}


def scores(comparison):
    return comparison.results.drop(columns="seconds")


def own_strategy():
    class Longest:  # local, so that workers receive it by value, like a class in a user's script
        def score(self, candidates):
            return np.linalg.norm(candidates.X[candidates.i] - candidates.X[candidates.j], axis=1)

    return Longest()


def test_results_are_the_same_here_in_processes_and_on_dask(iris, dask_cluster):
    grid = {"mine": iris}, ["min-max", own_strategy()], {"soft": PCKMeans(penalty=2.0)}
    options = {"error_rates": [0, 0.3], "control": False, **SMALL}
    here = compare(*grid, **options)
    assert (
        here.results.groupby(["error_rate", "strategy", "seed"])["answers"].agg(list).tolist()
        == [[0, 3, 5]] * 8
    )
    assert_frame_equal(scores(compare(*grid, **options, jobs=2)), scores(here))
    remote = compare(*grid, **options, scheduler=dask_cluster.scheduler_address)
    assert_frame_equal(scores(remote), scores(here))


class Fragile:
    """Fails, in the way that the test sets, on one of the two seeds."""

    error, calls = None, 0

    def score(self, candidates):
        Fragile.calls += 1
        if Fragile.error and Fragile.calls > SMALL["budget"]:
            raise Fragile.error
        return candidates.informativeness


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_a_broken_grid_goes_on_where_it_stopped(error, tmp_path, monkeypatch):
    grid = "iris", [Fragile(), "random"], "pckmeans"
    options = {"control": False, **SMALL}
    whole = compare(*grid, **options)
    monkeypatch.setattr(Fragile, "error", error)
    Fragile.calls = 0
    if error is KeyboardInterrupt:
        with pytest.raises(KeyboardInterrupt):
            compare(*grid, **options, folder=tmp_path)
    else:
        failures = compare(*grid, **options, folder=tmp_path).failures
        assert failures[["strategy", "seed", "error"]].to_numpy().tolist() == [
            ["Fragile", 1, "ZeroDivisionError: "]
        ]
    Fragile.error = None
    resumed = compare(*grid, **options, folder=tmp_path)
    assert resumed.n_resumed == (1 if error is KeyboardInterrupt else 3)
    assert_frame_equal(scores(resumed), scores(whole))


def test_a_saved_cell_serves_only_the_same_work(iris, tmp_path):
    def n_resumed(X=iris[0], penalty=1.0, budget=2):
        models = [PCKMeans(penalty=penalty)]
        return compare(
            {"d": (X, iris[1])}, "random", models, seeds=1, budget=budget, folder=tmp_path
        ).n_resumed

    assert (n_resumed(), n_resumed()) == (0, 1)
    assert (n_resumed(X=iris[0] ** 2), n_resumed(penalty=2.0), n_resumed(budget=3)) == (0, 0, 0)
    for saved in tmp_path.iterdir():
        saved.write_text(saved.read_text()[:50])
    assert (n_resumed(), n_resumed()) == (0, 1)


def test_held_out_rows_are_scored_and_never_asked_about():
    asked = set()

    class Memoriser:
        """Right on rows it was asked about, whose feature is their class; the rest are one blob."""

        def fit(self, X, constraints):
            asked.update(constraints.pairs.ravel().tolist())
            self.labels_ = np.zeros(len(X), int)
            self.labels_[constraints.pairs] = X[constraints.pairs, 0]

    y = np.arange(40) % 2
    grid = {"d": (np.column_stack([y, np.linspace(0, 1, 40)]), y)}, "random", [Memoriser()]
    assert compare(*grid, seeds=1, budget=15, held_out=0.5).results["ari"].tolist() == [0, 0, 0]
    assert min(asked) >= 20
    assert compare(*grid, seeds=1, budget=15).results["ari"].iloc[-1] > 0


def test_a_scoring_plug_in_gets_the_control():
    class Neighbours:
        def propose(self, view):
            return ((row, row + 1) for row in view.rows[:-1].tolist())

    def run(strategies):
        result = compare("iris", strategies, "pckmeans", seeds=1, budget=1)
        assert result.failures.empty
        return result.results["strategy"].unique().tolist()

    assert run([own_strategy(), "random"]) == ["Longest", "random", "random-shortlist"]
    assert run({"mine": own_strategy(), "base": "random-shortlist"}) == ["mine", "base"]
    assert run([Neighbours(), "default"]) == ["Neighbours", "default"]


def test_a_matrix_and_a_graph_are_shuffled_on_both_sides(blobs):
    X, y = blobs
    graph = nx.planted_partition_graph(3, 15, 0.8, 0.02, seed=0), np.arange(45) // 15
    data = {"matrix": (cdist(X, X), y), "graph": graph, "rows": blobs}
    found = compare(data, "default", metric={"matrix": "precomputed"}, seeds=1, budget=1).results
    assert found["metric"].tolist() == ["precomputed"] * 4 + ["euclidean"] * 2
    assert found["ari"].min() > 0.9


def test_a_square_matrix_without_its_metric_stays_whole_and_warns(blobs):
    seen = []

    class Own:
        def fit(self, X, constraints):
            seen.append(np.array_equal(X, X.T))
            self.labels_ = np.zeros(len(X), int)

    data = {"d": (cdist(blobs[0], blobs[0]), blobs[1])}
    with pytest.warns(ActiveCCWarning, match="'precomputed'"):
        compare(data, "random", [Own()], seeds=1, budget=1)
    assert seen and all(seen)


def test_the_metric_reaches_the_session():
    angles, lengths = np.arange(40) % 2 * 0.3, np.geomspace(1, 1000, 40)
    rays = {"d": (lengths[:, None] * np.c_[np.cos(angles), np.sin(angles)], np.arange(40) % 2)}
    assert compare(rays, "default", metric="cosine", seeds=1, budget=1).results["ari"][0] == 1


def test_functions_that_differ_have_different_fingerprints():
    def power(p):
        return lambda u, v: minkowski(u, v, p)

    functions = [
        power(1),
        power(2),
        lambda u, v: 0,
        partial(minkowski, p=1),
        partial(minkowski, p=2),
    ]
    assert len(set(map(fingerprint, functions))) == 5
    assert fingerprint(power(1)) == fingerprint(power(1))


def test_a_task_that_kills_its_worker_fails_alone():
    found = dict(as_finished([lambda: os._exit(1), lambda: "done"], 2, None))
    assert (type(found[0]), found[1]) == (Failure, "done")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"strategies": "nup"}, "no strategy"),
        ({"clusterers": "kmean"}, "pckmeans"),
        ({"clusterers": [PCKMeans(), PCKMeans(tol=1)]}, "one name"),
        ({"datasets": "irish"}, "bundled"),
        ({"datasets": {"d": (np.eye(3), [0, 1])}}, "2 true labels"),
        ({"metric": "precomputed"}, "'iris'.*square"),
        ({"metric": "euclid2"}, "scipy"),
        ({"metric": {"irish": "cosine"}}, "not among"),
        ({"error_rates": [10]}, "from 0 to 1"),
        ({"held_out": 1}, "held_out"),
        ({"jobs": 0}, "jobs"),
        ({"scheduler": "nonsense://"}, "dask scheduler"),
    ],
)
def test_bad_input_names_the_cause(options, cause):
    with pytest.raises(ActiveCCError, match=cause):
        compare(**{"datasets": "iris", **options})
