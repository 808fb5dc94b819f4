import numpy as np
import pytest
from scipy.stats import ttest_rel

from activecc import ActiveCCError
from activecc.experiments import Comparison
from activecc.experiments.cells import Cell
from activecc.experiments.scores import SCORES, score_partition
from activecc.plots import plot_learning_curves, save_figure


def comparison(finals):
    """Curves that rise from 0 to a final score at 10 answers, and stay there until 40."""
    curves = {
        Cell(data, 0.0, strategy, "committee", seed, True, 0.0): [
            {"answers": answers, **dict.fromkeys(SCORES, final if answers else 0)}
            for answers in (0, 10, 40)
        ]
        for (data, strategy), by_seed in finals.items()
        for seed, final in enumerate(by_seed)
    }
    return Comparison.of(list(curves), curves, {}, 0)


def test_scores_worked_out_on_paper():
    scores = score_partition(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]))
    assert (scores["rand"], scores["f1"], scores["ari"]) == pytest.approx((0.5, 0.4, 0))


def test_area_worked_out_on_paper():
    summary = comparison({("d", "a"): [0.8, 0.4]}).summary().iloc[0]
    assert (summary["ari"], summary["ari_area"], summary["seeds"]) == pytest.approx((0.6, 0.525, 2))


def test_intervals_are_paired_by_seed():
    a, b = np.array([0.2, 0.5, 0.9, 0.7]), np.array([0.1, 0.45, 0.7])
    result = comparison({("d", "a"): a, ("d", "b"): b, ("e", "a"): a, ("e", "b"): a})
    found = result.differences(answers=40).set_index("data")
    expected = np.array(ttest_rel(a[:3], b).confidence_interval())
    assert found.loc["d", ["first", "second", "seeds"]].tolist() == ["a", "b", 3]
    assert found.loc["d", ["low", "high"]].tolist() == pytest.approx(expected)
    assert found.loc["(all)", ["low", "high"]].tolist() == pytest.approx(expected / 2)
    with pytest.raises(ActiveCCError, match="no scores at 7"):
        result.differences(answers=7)


def test_names_stay_text_in_tables_and_plots(tmp_path):
    result = comparison({("=1+1", r"$\oops$"): [0.5, 0.6], ("=1+1", "_hidden"): [0.1, 0.2]})
    result.write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("'=1+1,")
    figure = plot_learning_curves(result)
    save_figure(figure, tmp_path / "out.png")
    assert [text.get_text() for text in figure.legends[0].get_texts()] == [r"$\oops$", "_hidden"]
    assert figure.axes[0].lines[0].get_ydata() == pytest.approx([0, 0.55, 0.55])
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
