"""Each script in examples/ reaches what its docstring promises."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from activecc import read_constraints

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parent.parent / "examples"
PNG = b"\x89PNG"


@pytest.fixture
def example(request, tmp_path, monkeypatch, capsys):
    """Run the script that the test is named after. Give its variables, and the `lines` printed."""
    monkeypatch.chdir(tmp_path)
    script = EXAMPLES / f"{request.node.name.removeprefix('test_')}.py"
    variables = runpy.run_path(str(script), run_name="__main__")
    return SimpleNamespace(**variables, lines=capsys.readouterr().out.splitlines())


def figures(example, start):
    """The numbers that follow `start` on the line that begins with it."""
    (line,) = (line.removeprefix(start) for line in example.lines if line.startswith(start))
    words = (word.rstrip(",%") for word in line.split())
    return [float(word) for word in words if word.lstrip("-").replace(".", "").isdigit()]


def test_every_script_has_a_test():
    assert {f"test_{path.stem}" for path in EXAMPLES.glob("*.py")} - set(globals()) == set()


def test_any_dissimilarity(example):
    assert figures(example, "cityblock") == [0.94]
    assert figures(example, "largest ratio") == [0.95]
    assert figures(example, "euclidean") == pytest.approx([0.61, 0.96, 0.94], abs=0.04)


def test_choose_a_metric(example):
    assert figures(example, "whitened") == [0.78]
    assert figures(example, "by strict")[0] < -5
    assert figures(example, "by graded")[0] > 5


def test_choose_a_set(example):
    assert example.lines[0] == "set 4: informativeness 0.12, coherence 0.96"
    assert 0 < figures(example, "top-ranked")[0] < figures(example, "hindsight")[0]


def test_choose_parameters(example):
    assert example.best == {"n_clusters": 3, "penalty": 10.0}
    assert adjusted_rand_score(example.y, example.model.labels_) > 0.9


def test_clean_a_set(example):
    is_false = np.equal(*example.y[example.noisy.pairs.T]) != example.noisy.must_link
    assert (is_false != example.result.is_dropped).sum() <= is_false.sum() / 4
    assert figures(example, "PCKMeans, as given:")[0] < 0.8
    assert figures(example, "PCKMeans, pruned:")[0] > 0.9
    assert list(read_constraints("wine.constraints")) == list(example.result.kept)


def test_coherence_while_learning(example):
    assert example.table.iloc[0].tolist() == pytest.approx([0.49, 0.84, 0.65], abs=0.01)
    assert example.table.iloc[-1].tolist() == pytest.approx([0.02, 0.85, 0.76], abs=0.02)
    assert Path("coherence.png").read_bytes().startswith(PNG)


def test_compare_strategies(example):
    curves = pd.read_csv("curves.csv")
    runs = dict.fromkeys(["CoinToss", "min-max", "random", "random-shortlist"], 2 * 3)
    assert curves["strategy"].value_counts().to_dict() == runs
    assert curves.query("answers == 0")["ari"].mean() == pytest.approx(0.71, abs=0.02)
    assert "CoinToss & min-max" in Path("table.tex").read_text("utf-8")
    assert Path("curves.png").read_bytes().startswith(PNG)


def test_constrained_kmeans(example):
    assert example.lines == [
        "COPKMeans  ARI 0.59, violates 0%",
        "PCKMeans   ARI 0.52, violates 2%",
        "MKMeans    ARI 0.90, violates 3%",
        "MPCKMeans  ARI 0.93, violates 0%",
    ]


def test_find_duplicates(example):
    assert figures(example, "100 answers: F1")[0] > 0.93
    merged = pd.read_csv("schools.merged.csv")
    assert merged["n_rows"].sum() == 3337 and len(merged) == pytest.approx(1162, rel=0.05)


def test_graph_communities(example):
    assert len(set(example.session.labels())) == 2
    assert figures(example, "ARI after 15 answers:")[0] > 0.85


def test_own_plug_ins(example):
    own = example.BentDistances()
    own.n_clusters = 3
    labels = own.fit(example.X, example.session.pruned.kept).labels_
    assert adjusted_rand_score(labels, example.session.labels()) == 1
    assert figures(example, "ARI after 40 answers:")[0] > 0.9


def test_simulated_loop(example):
    assert example.score > 0.8
    assert 0.02 < example.session.error_rate < 0.12
    aside = example.session.pruned.dropped
    assert (np.equal(*example.y[aside.pairs.T]) != aside.must_link).mean() > 0.5


def test_time_series(example):
    assert figures(example, "Euclidean:")[0] < 0.3
    assert figures(example, "warping:")[0] > 0.95
