import json

import numpy as np
import pandas as pd
import pytest

from activecc.cli import main
from activecc.experiments.quality import beside_peers, placed_right


def run(capsys, *words, status=0):
    with pytest.raises(SystemExit) as stop:
        main(["benchmark", *words])
    assert stop.value.code == status
    return capsys.readouterr()


def test_speed_reports_every_figure(capsys):
    figures = json.loads(run(capsys, "speed", "--size", "0", "--json").out)["figures"]
    names = " ".join(figure["what"] for figure in figures)
    assert all(word in names for word in ("MPCKMeans", "Wait", "Labels", "memory", "audit"))


def test_quality_shows_what_wrong_answers_cost(capsys):
    words = ["quality", "iris", "--budget", "20", "--seeds", "2", "--jobs", "1"]
    words += ["--condition", "default", "--condition", "fifth-wrong"]
    runs = json.loads(run(capsys, *words, "--json").out)["runs"]
    clean, noisy = np.reshape([entry["ari"] for entry in runs], (2, 2)).mean(axis=1)
    assert clean > noisy
    assert f"{clean:.3f}" in run(capsys, *words).out
    assert "no condition" in run(capsys, "quality", "iris", "--condition", "x", status=2).err


def test_harm_lists_each_clusterer(capsys):
    assert run(capsys, "harm", "iris", "--sets", "1", "--jobs", "1").out.count("%") == 5


def test_pruning_finds_the_planted_mistakes(capsys):
    table = run(capsys, "pruning", "iris", "--seeds", "1", "--jobs", "1").out
    auc, *_, spoilt, pruned, _ = map(float, table.split("(mean)")[1].split())
    assert auc > 0.95 and pruned > spoilt


def test_peers_are_shown_on_the_same_tables_only(capsys, tmp_path):
    runs = pd.DataFrame({"condition": "default", "data": ["iris", "mine"], "answers": 25})
    curves = beside_peers(runs.assign(ari=[0.9, 0.1])).query("answers == 25")
    found = dict(zip(curves["method"], curves["ari"], strict=True))
    assert (found["activecc"], found["KMeans"]) == (0.9, 0.716)
    words = ["quality", "iris", "--budget", "5", "--seeds", "1", "--jobs", "1"]
    run(capsys, *words, "--condition", "default", "--plot", str(tmp_path / "a.svg"))
    assert (tmp_path / "a.svg").stat().st_size


def test_a_split_class_counts_only_its_larger_part():
    right = placed_right(np.array([0, 0, 0, 1, 1]), np.array([2, 2, 1, 0, 0]))
    assert right.tolist() == [True, True, False, True, True]
