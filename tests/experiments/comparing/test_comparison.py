import numpy as np
import pytest
from scipy.stats import ttest_rel

from activecc import ActiveCCError, ActiveCCWarning
from activecc.experiments import Comparison
from activecc.experiments.comparing.cells import Cell
from activecc.experiments.comparing.significance import holm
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


def test_holm_worked_out_on_paper():
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_ranks_and_tests_over_data_sets_worked_out_on_paper():
    # a beats b and c on all eight sets, each by another amount. b and c tie.
    finals = {
        (f"d{n}", name): np.array([0.3, 0.5]) + gain * (n + 1)
        for n in range(8)
        for name, gain in {"a": 0.01, "b": 0, "c": 0}.items()
    }
    table = comparison(finals).table(answers=40)
    assert table.ranks["mean_rank"].tolist() == [1, 2.5, 2.5]
    across = table.tests[table.tests["data"] == "(all)"]
    assert across["p"].tolist() == pytest.approx([2 / 2**8, 2 / 2**8, 1])
    assert across["p_holm"].tolist() == pytest.approx([6 / 2**8, 6 / 2**8, 1])
    assert "| Mean rank | 1.00 | 2.50 | 2.50 |" in table.to_markdown()
    assert r"a & b & +0.045 & 0.008 & \textbf{0.023} \\" in table.to_latex()
    assert "so few" not in table.to_markdown()
    few = {key: value for key, value in finals.items() if key[0] < "d6"}
    assert "so few data sets" in comparison(few).table().to_markdown()


def test_bold_marks_the_best_and_those_not_proven_worse():
    a, b, c = [0.8, 0.6, 0.7], [0.6, 0.7, 0.65], [0.3, 0.11, 0.2]
    table = comparison({("d", "c"): c, ("d", "a"): a, ("d", "b"): b}).table(answers=40)
    assert table.tests["p"][0] == pytest.approx(ttest_rel(c, a).pvalue)
    assert "| d | 0.203 ± 0.236 | **0.700 ± 0.248** | **0.650 ± 0.124** |" in table.to_markdown()


def test_a_table_compares_only_the_seeds_that_all_methods_finished():
    result = comparison({("d", "a"): [0.2, 0.9], ("d", "b"): [0.4]})
    with pytest.warns(ActiveCCWarning, match="1 seed of d"):
        table = result.table(answers=40)
    assert "| d | 0.200 | 0.400 |" in table.to_markdown()


def test_names_stay_text_in_latex_markdown_and_html():
    name = "[x]\n<b>&_|\\input{50%}$"
    result = comparison({(name, "a"): [0.5, 0.6], (name, "*b*"): [0.1, 0.3]})
    latex, markdown = result.table().to_latex(), result.table().to_markdown()
    assert (
        r"{[}x{]} \textless{}b\textgreater{}\&\_\textbar{}\textbackslash{}input\{50\%\}\$" in latex
    )
    assert r"| \[x\] \<b\>\&\_\|\\input{50%}\$ |" in markdown and r"| \*b\* |" in markdown
    assert "[x] &lt;b&gt;&amp;_" in result._repr_html_()


def test_a_comparison_that_failed_shows_why():
    cell = Cell("d", 0.0, "a", "committee", 0, True, 0.0)
    assert (
        "Error: &lt;oops&gt;" in Comparison.of([cell], {}, {cell: "Error: <oops>"}, 0)._repr_html_()
    )
