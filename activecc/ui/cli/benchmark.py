"""`activecc benchmark`: the speed and quality figures that the docs state."""

from pathlib import Path

import pandas as pd

from activecc._progress import progress
from activecc.errors import InputError
from activecc.experiments import duplicates as matching
from activecc.experiments import quality as studies
from activecc.experiments import raw_tables, spot_checks
from activecc.experiments.benchmark_data import Datasets, read_labelled
from activecc.experiments.cleaning import planted_mistakes
from activecc.experiments.speed import many_people
from activecc.experiments.speed.benchmark import N_MEASUREMENTS, measure
from activecc.features.bundled import WITH_DUPLICATES
from activecc.plots import check_figure_path, plot_beside_peers, plot_scores, save_figure
from activecc.ui.cli.arguments.experiments import (
    ColumnsArguments,
    DuplicatesArguments,
    HarmArguments,
    IntervalsArguments,
    PruningArguments,
    QualityArguments,
    ScaleArguments,
    SpeedArguments,
)
from activecc.ui.cli.console import print_json, print_note
from activecc.ui.cli.frames import formatted, json_rows, print_frame


def speed(args: SpeedArguments) -> None:
    measurements = []
    with progress("Measuring", N_MEASUREMENTS) as reached:
        for measurement in measure(args.size, args.peer_table, args.many_classes):
            measurements.append(measurement)
            reached(len(measurements))
    table = pd.DataFrame(measurements).assign(ratio=lambda t: t["ours"] / t["reference"])
    if args.as_json:
        print_json({"figures": json_rows(table)})
        return
    numbers = ["ours", "reference", "ratio"]
    print_frame("Speed", table.assign(**formatted(table[numbers], ".3g")))
    if not table["what"].str.contains("peer").any():
        print_note("To time the peer too, install active-semi-supervised-clustering.")


def scale(args: ScaleArguments) -> None:
    sizes, tools, runs = args.rows or [100_000, 1_000_000], many_people.tools(), []
    with progress("Measuring", len(sizes) * len(tools)) as reached:
        for run in many_people.measure(sizes, args.seed):
            runs.append(run)
            reached(len(runs))
    table = pd.DataFrame(runs)
    if args.as_json:
        print_json({"runs": json_rows(table)})
        return
    shown = formatted(table.set_index(["tool", "rows"]), ".3g").reset_index()
    print_frame("Duplicates among made-up people", shown, 2)
    if len(tools) == 1:
        print_note("To measure Splink too, install splink 5.")


def quality(args: QualityArguments) -> None:
    if unknown := set(args.condition or []) - set(studies.CONDITIONS):
        known = ", ".join(studies.CONDITIONS)
        raise InputError(f"There is no condition {min(unknown)!r}. Choose from: {known}.")
    conditions, budgets = (
        args.condition or list(studies.CONDITIONS),
        args.budget or [25, 50, 100, 200],
    )
    if args.plot:
        check_figure_path(args.plot)
    runs = studies.study(_datasets(args.data), conditions, budgets, args.seeds, args.jobs)
    if args.as_json:
        print_json({"runs": json_rows(runs)})
    else:
        _print_quality(runs, conditions, budgets)
    if args.plot:
        save_figure(plot_beside_peers(studies.beside_peers(runs)), args.plot)


def _print_quality(runs: pd.DataFrame, conditions: list[str], budgets: list[int]) -> None:
    curves = runs.pivot_table("ari", "condition", "answers", sort=False)
    print_frame("Mean ARI by answers", formatted(curves, ".3f").reset_index())
    gaps = runs.assign(gap=(runs["expected_change"] - runs["misplaced"]).abs())
    gaps = gaps.pivot_table("gap", "condition", "answers", sort=False)
    print_frame("Gap between confidence and rows right", formatted(gaps, ".3f").reset_index())
    last = runs[runs["answers"] == max(budgets)]
    by_condition, ends = (part.groupby("condition", sort=False) for part in (runs, last))
    estimates = {
        "right near 0.9": by_condition["right_near_0.9"].sum() / by_condition["near_0.9"].sum(),
        "advised to stop": ends["stop_at"].count() / ends.size(),
        "at answer": ends["stop_at"].median(),
        "ARI lost": (last["ari"] - last["stop_ari"]).groupby(last["condition"]).mean(),
        "at worst": (last["ari"] - last["stop_ari"]).groupby(last["condition"]).max(),
        "answers a row": max(budgets) / ends["rows_placed"].mean(),
        "classes found": ends["classes_found"].mean(),
    }
    table = pd.DataFrame(estimates).loc[conditions].rename_axis("condition")
    print_frame("Confidence, advice and cost", formatted(table, ".3g").reset_index())


def duplicates(args: DuplicatesArguments) -> None:
    if args.plot:
        check_figure_path(args.plot)
    tables = matching.tables_in(args.data or WITH_DUPLICATES)
    budgets = args.budget or [0, 10, 25, 50, 100, 150, 200]
    runs = matching.study(tables, budgets, args.noise, args.seeds, args.jobs)
    curves = matching.beside_peers(runs)
    if args.as_json:
        print_json({"runs": json_rows(runs)})
    else:
        table = curves.pivot_table("f1", ["data", "method"], "answers", sort=False)
        # A mean over fewer tables could not be set beside the others.
        by_method = table.groupby("method", sort=False)
        means = by_method.mean()[by_method.count() == len(tables)].dropna(how="all")
        if len(tables) > 1:
            table = pd.concat([table, pd.concat({"(mean)": means}, names=["data"])])
        note = "The peers were configured for each table, and all their answers were right."
        shown = formatted(table, ".3f").reset_index()
        print_frame("Pairwise F1 by answers", shown, 2, note * (len(by_method) > 1))
    if args.plot:
        save_figure(plot_scores(curves, "f1"), args.plot)


def harm(args: HarmArguments) -> None:
    table = studies.harm(_datasets(args.data), args.sets, args.jobs)
    title = "Share of sets that cost over one Rand point"
    print_frame(title, formatted(table, ".0%").reset_index())


def pruning(args: PruningArguments) -> None:
    table = planted_mistakes(_datasets(args.data), args.seeds, args.jobs)
    table.loc["(mean)"] = table.mean()
    print_frame("Planted mistakes", formatted(table, ".3f").reset_index())


def intervals(args: IntervalsArguments) -> None:
    table = spot_checks.intervals(_datasets(args.data), args.size, args.seeds, args.jobs)
    print_frame("Spot checks", formatted(table, ".2f").reset_index())


def columns(args: ColumnsArguments) -> None:
    table = raw_tables.study(_datasets(args.data), args.seeds, args.jobs)
    print_frame("Mean ARI by answers", formatted(table.rename(columns=str), ".3f").reset_index())


def _datasets(sources: list[str]) -> Datasets:
    return {Path(source).stem: read_labelled(source) for source in sources}
