from pathlib import Path

import pandas as pd
import pytest

from activecc import load_dataset
from activecc.experiments import gain_from_choosing_metrics, gain_from_choosing_sets


def test_prints_our_figures_beside_the_papers(cli):
    out = cli("replicate --jobs 1 --sets 2 --out trials.csv").out
    trials = pd.read_csv("trials.csv").query("data == 'iris' and algorithm == 'CKM'")
    assert f"{trials['rand'].mean():.1f} (88.2)" in out
    found = cli("replicate --jobs 1 --sets 2 --json").json
    assert found["accuracy"][2]["mean"] == pytest.approx(trials["rand"].mean())


def test_answers_the_open_questions(cli):
    lines = cli("replicate --jobs 1 --open-questions --sets 1 --plot c.pdf").out.splitlines()
    for experiment, choice in [
        (gain_from_choosing_sets, "top-ranked"),
        (gain_from_choosing_metrics, "always whitened"),
    ]:
        on_wine = experiment(*load_dataset("wine"), n_rounds=1).loc[choice, "mean"]
        (line,) = (line for line in lines if line.startswith(choice))
        assert line.endswith(f" {on_wine:+.1f} ± –")
    assert Path("c.pdf").read_bytes().startswith(b"%PDF")


def test_a_plot_needs_the_open_questions(cli):
    assert "Add --open-questions" in cli("replicate --plot c.png", status=2).err
