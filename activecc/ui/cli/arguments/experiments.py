"""The arguments of the commands that simulate and measure."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from activecc.ui.cli.arguments.shared import (
    ColumnFlags,
    Data,
    DuplicateFlags,
    FileFlags,
    Json,
    LoopFlags,
    Merged,
    Metric,
    Names,
    Out,
    SameFormat,
    Seed,
    choice,
    option,
)

SCORES = ("ari", "nmi", "rand", "f1")
CONTROL = "random-shortlist"

_MISTAKES = ("uniform", "borderline")
_OWN = "A name, or your own as FILE.py:NAME or MODULE:NAME. May be repeated."

Jobs = Annotated[int, option("--jobs", metavar="N", help="Processes; -1 is one for each core.")]
Seeds = Annotated[int, option("--seeds", min=1, metavar="N", help="Runs on each data set.")]
Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="DATA...",
        help="Bundled sets; tables of numbers, the class last; npz of X and label.",
    ),
]


@dataclass(frozen=True, kw_only=True)
class SimulateArguments:
    """Run the loop with answers taken from a column of true classes."""

    data: Data
    budget: Annotated[int, option("--budget", min=0, metavar="N", help="Questions to ask.")] = 100
    noise: Annotated[
        float, option("--noise", min=0, max=1, metavar="P", help="The share of wrong answers.")
    ] = 0.0
    dont_know: Annotated[
        float, option("--dont-know", min=0, max=1, metavar="P", help="The share of don't-knows.")
    ] = 0.0
    mistakes: Annotated[
        str, choice("--mistakes", _MISTAKES, "Which questions get the wrong answers.")
    ] = "uniform"
    baseline: Annotated[
        bool, option("--baseline/--no-baseline", help="Also run with random pairs.")
    ] = True
    choices: Annotated[
        bool, option("--choices/--pairs", help="Pick a row's group, or judge two rows.")
    ] = False
    label_column: Annotated[
        str | None,
        option("--label-column", metavar="COLUMN", help="A partly filled column of known labels."),
    ] = None
    unknown: Annotated[Names, option("--unknown", metavar="LABEL", help="Means not labelled.")] = (
        None
    )
    spot_check: Annotated[
        int | None,
        option("--spot-check", min=1, metavar="N", help="In the end, judge N random pairs."),
    ] = None
    plot: Annotated[
        Path | None, option("--plot", metavar="FILE", help="Draw the curves: png, svg or pdf.")
    ] = None
    loop: LoopFlags
    out: Out = None
    same_format: SameFormat = False
    merged: Merged = None
    constraints_out: Annotated[
        Path | None, option("--constraints-out", metavar="FILE", help="Write the answers.")
    ] = None
    as_json: Json = False
    duplicates: DuplicateFlags
    columns: ColumnFlags
    file: FileFlags


@dataclass(frozen=True, kw_only=True)
class CompareArguments:
    """Compare strategies and clusterers. The same command goes on where it stopped."""

    data: Annotated[
        list[str], typer.Argument(metavar="DATA...", help="Labelled tables, or bundled sets.")
    ]
    strategy: Annotated[
        Names, option("--strategy", metavar="NAME", help=_OWN, show_default="default, random")
    ] = None
    clusterer: Annotated[
        Names, option("--clusterer", metavar="NAME", help=_OWN, show_default="committee")
    ] = None
    control: Annotated[
        bool,
        option("--control/--no-control", help=f"Run {CONTROL} beside a strategy that scores."),
    ] = True
    metric: Metric = None
    noise: Annotated[
        list[float] | None,
        option("--noise", metavar="P", help="A share of wrong answers. May be repeated."),
    ] = None
    seeds: Annotated[int, option("--seeds", min=1, metavar="N", help="Runs of each method.")] = 5
    budget: Annotated[int, option("--budget", min=1, metavar="N", help="Answers a run.")] = 100
    step: Annotated[int, option("--step", min=1, metavar="N", help="Answers between scores.")] = 10
    tell_k: Annotated[bool, option("--tell-k/--no-tell-k", help="Give the number of classes.")] = (
        True
    )
    held_out: Annotated[
        float,
        option("--held-out", metavar="P", help="Score this share of rows, never asked about."),
    ] = 0.0
    score: Annotated[str, choice("--score", SCORES, "For the differences, table and plot.")] = "ari"
    at: Annotated[
        int | None,
        option("--at", min=0, metavar="N", help="Compare after N answers, and not by area."),
    ] = None
    out: Annotated[
        Path,
        option("--out", "-o", metavar="FILE", help="The results. Cells are saved in FILE.cells/."),
    ] = Path("comparison.csv")
    plot: Annotated[
        Path | None, option("--plot", metavar="FILE", help="Draw the curves: png, svg or pdf.")
    ] = None
    table: Annotated[
        list[Path] | None,
        option(
            "--table", metavar="FILE", help="Write a paper's table: tex or md. May be repeated."
        ),
    ] = None
    jobs: Jobs = -1
    scheduler: Annotated[
        str | None, option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None
    as_json: Json = False
    duplicates: Annotated[bool, option("--duplicates", help="Is refused.", hidden=True)] = False
    columns: ColumnFlags
    file: FileFlags


@dataclass(frozen=True, kw_only=True)
class ReplicateArguments:
    """Repeat the experiment of Wagstaff, Basu and Davidson (2006)."""

    quick: Annotated[bool, option("--quick", help="A tenth of the work, and rougher.")] = False
    sets: Annotated[
        int | None,
        option(
            "--sets", min=1, metavar="N", help="Sets for each data set (1,000), or rounds (100)."
        ),
    ] = None
    starts: Annotated[
        int | None,
        option("--starts", min=1, metavar="N", help="Fixed starts (one for every five sets)."),
    ] = None
    questions: Annotated[
        bool, option("--open-questions", help="Run the paper's four open questions instead.")
    ] = False
    out: Annotated[
        Path | None, option("--out", "-o", metavar="FILE", help="Write every trial as a table.")
    ] = None
    plot: Annotated[
        Path | None,
        option("--plot", metavar="FILE", help="With --open-questions: coherence by iteration."),
    ] = None
    jobs: Jobs = -1
    seed: Seed = 0
    as_json: Json = False


@dataclass(frozen=True, kw_only=True)
class SpeedArguments:
    """Time and memory, each beside its reference. It takes some minutes."""

    size: Annotated[float, option("--size", min=0, max=1, help="1 is the full size.")] = 1.0
    peer_table: Annotated[
        Path | None, option("--peer-table", metavar="FILE", help="Data for the peer's PCKMeans.")
    ] = None
    many_classes: Annotated[
        Path | None, option("--many-classes", metavar="FILE", help="Data for the long session.")
    ] = None
    as_json: Json = False


@dataclass(frozen=True, kw_only=True)
class ScaleArguments:
    """Time, memory and F1 in finding duplicates among made-up people, beside Splink."""

    rows: Annotated[
        list[int] | None,
        option(
            "--rows", min=2, metavar="N", help="May be repeated.", show_default="100000, 1000000"
        ),
    ] = None
    seed: Seed = 0
    as_json: Json = False


@dataclass(frozen=True, kw_only=True)
class QualityArguments:
    """ARI by answers under each condition (by default all), and how well the estimates hold."""

    data: Sources
    condition: Annotated[
        list[str] | None,
        option(
            "--condition",
            metavar="NAME",
            help="Such as default, tenth-wrong or no-reach. An unknown name lists them all.",
        ),
    ] = None
    budget: Annotated[
        list[int] | None, option("--budget", min=0, metavar="N", help="25, 50, 100 and 200.")
    ] = None
    seeds: Seeds = 3
    plot: Annotated[
        Path | None, option("--plot", metavar="FILE", help="Draw the curves beside the peers'.")
    ] = None
    jobs: Jobs = -1
    as_json: Json = False


@dataclass(frozen=True, kw_only=True)
class DuplicatesArguments:
    """Pairwise F1 by answers on tables with duplicates, beside dedupe and Splink."""

    data: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DATA...]",
            help="Tables, or folders of CSV files, with the truth in a column named label. A "
            "column named source tells lists apart. By default the bundled schools.",
        ),
    ] = None
    budget: Annotated[
        list[int] | None,
        option("--budget", min=0, metavar="N", help="0, 10, 25, 50, 100, 150 and 200."),
    ] = None
    noise: Annotated[
        float, option("--noise", min=0, max=1, metavar="P", help="The share of wrong answers.")
    ] = 0.0
    seeds: Seeds = 1
    plot: Annotated[
        Path | None, option("--plot", metavar="FILE", help="Draw the curves beside the peers'.")
    ] = None
    jobs: Jobs = -1
    as_json: Json = False


@dataclass(frozen=True, kw_only=True)
class HarmArguments:
    """How often 25 random true constraints make each clusterer worse."""

    data: Sources
    sets: Annotated[int, option("--sets", min=1, metavar="N", help="Sets for each data set.")] = 100
    jobs: Jobs = -1


@dataclass(frozen=True, kw_only=True)
class PruningArguments:
    """How well prune finds 30 false constraints among 300, and what PCKMeans gains by it."""

    data: Sources
    seeds: Seeds = 3
    jobs: Jobs = -1


@dataclass(frozen=True, kw_only=True)
class IntervalsArguments:
    """How often a spot check's intervals hold the truth, and how wide they are."""

    data: Sources
    size: Annotated[int, option("--size", min=1, metavar="N", help="Pairs in a check.")] = 100
    seeds: Seeds = 3
    jobs: Jobs = -1


@dataclass(frozen=True, kw_only=True)
class ColumnsArguments:
    """The ARI on tables in which most columns have nothing to do with the classes."""

    data: Sources
    seeds: Seeds = 5
    jobs: Jobs = -1
