import sys
from importlib.util import find_spec
from itertools import count

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import rand_score

from activecc import COPKMeans, MKMeans
from activecc.experiments import random_constraints
from activecc.experiments.quality import beside_peers, placed_right
from activecc.experiments.speed import benchmark, kmeans, sessions

pytestmark = pytest.mark.slow


def test_speed_sets_each_figure_beside_its_reference(cli, monkeypatch):
    peaks = count(1)
    for module in (benchmark, sessions):
        monkeypatch.setattr(module, "in_fresh_process", lambda work: (work(), next(peaks)))
    monkeypatch.setattr(kmeans, "REPEATS", 1)
    monkeypatch.setitem(sys.modules, kmeans.PEER, None)
    monkeypatch.setattr("sys.argv", [])
    figures = cli("benchmark speed --size 0 --json").json["figures"]
    assert len(figures) == benchmark.N_MEASUREMENTS - 1
    assert {one["what"]: one["ratio"] for one in figures if one["unit"] == "GiB"} == {
        "Peak memory, 400 rows / 200": 2 / 1,
        "prune, its memory": 6 / 3,
        "audit, its memory": 7 / 4,
        "cluster, its memory": 8 / 5,
    }
    assert figures[12]["what"] == "Wait at 100 answers / 10"


def test_quality_shows_what_wrong_answers_cost(cli):
    line = "benchmark quality iris --budget 20 --seeds 2 --jobs 1"
    line += " --condition default --condition fifth-wrong"
    runs = cli(line + " --json").json["runs"]
    clean, noisy = np.reshape([entry["ari"] for entry in runs], (2, 2)).mean(axis=1)
    assert clean > noisy
    assert f"{clean:.3f}" in cli(line).out
    assert "no condition" in cli("benchmark quality iris --condition x", status=2).err


def test_harm_is_the_share_of_sets_that_lower_the_rand_index(cli, iris):
    X, y = iris
    lines = cli("benchmark harm iris --sets 2 --jobs 1").out.splitlines()[3:]
    shown = dict(map(str.split, filter(str.strip, lines)))
    assert list(shown) == ["committee", "copkmeans", "pckmeans", "mkmeans", "mpckmeans"]
    for name, clusterer in {"copkmeans": COPKMeans, "mkmeans": MKMeans}.items():
        losses = [
            rand_score(y, (model := clusterer(3, random_state=seed)).fit_predict(X))
            - rand_score(y, model.fit_predict(X, constraints=random_constraints(y, 25, seed)))
            for seed in range(2)
        ]
        assert shown[name] == f"{np.mean(np.greater(losses, 0.01)):.0%}"
    assert shown["copkmeans"] != shown["mkmeans"]


def test_pruning_finds_the_planted_mistakes(cli):
    table = cli("benchmark pruning iris --seeds 1 --jobs 1").out
    auc, *_, spoilt, pruned, _ = map(float, table.split("(mean)")[1].split())
    assert auc > 0.95 and pruned > spoilt


def test_peers_are_shown_on_the_same_tables_only(cli, tmp_path):
    runs = pd.DataFrame({"condition": "default", "data": ["iris", "mine"], "answers": 25})
    curves = beside_peers(runs.assign(ari=[0.9, 0.1])).query("answers == 25")
    found = dict(zip(curves["method"], curves["ari"], strict=True))
    assert (found["activecc"], found["KMeans"]) == (0.9, 0.716)
    cli("benchmark quality iris --budget 5 --seeds 1 --jobs 1 --condition default --plot a.svg")
    assert all(f"<!-- {name} -->" in (tmp_path / "a.svg").read_text() for name in found)


def test_a_split_class_counts_only_its_larger_part():
    right = placed_right(np.array([0, 0, 0, 1, 1]), np.array([2, 2, 1, 0, 0]))
    assert right.tolist() == [True, True, False, True, True]


def test_intervals_hold_most_of_the_time(cli):
    lines = cli("benchmark intervals iris --size 30 --seeds 1 --jobs 1").out.splitlines()
    figures = [list(map(float, line.split()[-4:])) for line in lines[3:7]]
    assert all(min(row[:2]) >= 0.7 and 0.05 < max(row[2:]) < 0.6 for row in figures)


def test_columns_shows_what_weighing_them_gains(cli, monkeypatch):
    monkeypatch.setattr("activecc.experiments.raw_tables.BUDGETS", (20,))
    lines = cli("benchmark columns iris --seeds 1 --jobs 1").out.splitlines()
    default, given = (
        float(line.split()[-3]) for line in lines if "default" in line or "given" in line
    )
    assert default > given + 0.3


def test_scale_measures_splink_too_where_it_is_installed(cli):
    runs = cli("benchmark scale --rows 2000 --json").json["runs"]
    assert [run["tool"] for run in runs] == ["activecc", "Splink"][: 1 + bool(find_spec("splink"))]
    assert all(run["rows"] == 2000 and run["F1"] > 0.8 and run["seconds"] > 0 for run in runs)
    assert runs[0]["F1 at 50"] > runs[0]["F1"] and runs[0]["wait"] > 0
