"""Printing the results of `activecc compare`."""

from __future__ import annotations

import pandas as pd

from activecc._text import count
from activecc.errors import InputError
from activecc.experiments.comparing.comparison import Comparison, method_names
from activecc.experiments.comparing.grid import CONTROL
from activecc.experiments.comparing.paper_table import ALL_DATA, PaperTable, describe_tests, p_text
from activecc.experiments.scores import SCORES
from activecc.ui.cli.console import print_json, print_warning
from activecc.ui.cli.frames import formatted, json_rows, print_frame


def print_comparison(result: Comparison, score: str, at: int | None, as_json: bool) -> None:
    summary, differences = result.summary(), result.differences(score, at)
    try:
        table = result.table(score, at)
    except InputError as error:
        table = None
        print_warning(str(error))
    if as_json:
        frames = {"summary": summary, "differences": differences, "failures": result.failures}
        frames |= {name: getattr(table, name, pd.DataFrame()) for name in ("ranks", "tests")}
        print_json({name: json_rows(frame) for name, frame in frames.items()})
        return
    _print_scores(summary, score, result.results["answers"].max())
    if len(differences):
        measure = f"{SCORES[score]} " + ("area" if at is None else f"after {count(at, 'answer')}")
        controls = method_names(summary)[summary["strategy"] == CONTROL]
        _print_differences(differences, measure, set(controls))
    if table is not None:
        _print_ranks(table)


def _print_scores(summary: pd.DataFrame, score: str, budget: int) -> None:
    area = f"{SCORES[score]} area"
    numbers = summary.rename(columns={**SCORES, "f1": "F1", f"{score}_area": area})
    numbers = formatted(numbers[["ARI", "NMI", "Rand", "F1", area]], ".3f")
    labels = _labels(summary).assign(method=method_names(summary))
    print_frame(
        f"Mean scores after {count(budget, 'answer')}",
        labels.join(numbers),
        labels.shape[1],
        "The area under a curve is its mean height, from no answers to the last.",
    )


def _print_differences(differences: pd.DataFrame, measure: str, controls: set[str]) -> None:
    """The first method, and the control, against each other one."""
    pairs = differences[["first", "second"]]
    shown = differences[pairs.isin({pairs["first"].iloc[0], *controls}).any(axis=1)]
    labels = _labels(shown).join(pairs)
    numbers = formatted(shown[["difference", "low", "high"]], "+.3f")
    numbers[""] = (shown["low"] * shown["high"] > 0).map({True: "*", False: ""})
    print_frame(
        f"{measure}: first minus second",
        labels.join(numbers),
        labels.shape[1],
        "95% intervals, paired by seed, not corrected for their number. * excludes 0.",
    )


def _print_ranks(table: PaperTable) -> None:
    across = table.tests[table.tests["data"] == ALL_DATA]
    for rate, tests in across.groupby("error_rate", sort=False):
        ranks = table.ranks[table.ranks["error_rate"] == rate]
        first = ranks["method"].iloc[0]
        against_first = tests[tests["first"] == first].set_index("second")["p_holm"]
        frame = {
            "method": ranks["method"],
            "mean": formatted(ranks["mean"], ".3f"),
            "mean rank": formatted(ranks["mean_rank"], ".2f"),
            "p against the first": ranks["method"].map(against_first).map(p_text),
        }
        title = "Over the data sets" + (f", with {100 * rate:g}% wrong answers" if rate else "")
        print_frame(title, pd.DataFrame(frame), note=describe_tests(tests))


def _labels(table: pd.DataFrame) -> pd.DataFrame:
    labels = table[["data"]]
    if table["error_rate"].any():
        return labels.assign(wrong=table["error_rate"].map(lambda rate: f"{100 * rate:g}%"))
    return labels
