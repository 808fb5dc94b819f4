"""`activecc compare`: learning curves of strategies and clusterers."""

import importlib
import runpy
from pathlib import Path
from typing import Any

import numpy as np
import typer

from activecc import experiments
from activecc._text import count
from activecc.errors import InputError
from activecc.experiments.comparing.grid import CONTROL, needs_control
from activecc.experiments.comparing.paper_table import check_paper_path
from activecc.features.bundled import WITH_DUPLICATES
from activecc.features.dataset import is_bundled
from activecc.features.options import DataOptions
from activecc.io.tables import check_table_path
from activecc.plots import check_figure_path, plot_learning_curves, save_figure
from activecc.ui.cli.arguments.experiments import CompareArguments
from activecc.ui.cli.comparison_tables import print_comparison
from activecc.ui.cli.console import print_note, print_warning
from activecc.ui.cli.inputs import data_options, guard_outputs, load_data


def compare(args: CompareArguments) -> None:
    outputs = [path for path in (args.out, args.plot, *(args.table or [])) if path]
    _check(args, outputs)
    strategies = {name: _method(name) for name in args.strategy or ("default", "random")}
    clusterers = {name: _method(name) for name in args.clusterer or ("committee",)}
    if args.control and needs_control(strategies):
        print_note(
            f"Your strategy ranks a shortlist of good pairs, so {CONTROL}, which draws from that "
            "list, runs too. Only a gain over it is your strategy's own."
        )
    result = experiments.compare(
        _datasets(args.data, data_options(args.columns, args.file, metric=args.metric)),
        strategies,
        clusterers,
        metric=args.metric or "euclidean",
        control=args.control,
        error_rates=args.noise or [0.0],
        seeds=args.seeds,
        budget=args.budget,
        step=args.step,
        tell_k=args.tell_k,
        held_out=args.held_out,
        folder=args.out.with_name(f"{args.out.name}.cells"),
        jobs=args.jobs,
        scheduler=args.scheduler,
    )
    _tell_of_cells(result, args.out)
    result.write(args.out)
    if args.plot:
        save_figure(plot_learning_curves(result, args.score), args.plot)
    for path in args.table or []:
        result.table(args.score, args.at).write(path)
    print_comparison(result, args.score, args.at, args.as_json)
    print_note(f"Wrote {', '.join(map(str, outputs))}")
    if len(result.failures):
        raise typer.Exit(1)


def _check(args: CompareArguments, outputs: list[Path]) -> None:
    """Refuse now what would fail only after all the work."""
    for name in args.data:
        if args.duplicates or (is_bundled(name) and name.lower() in WITH_DUPLICATES):
            raise InputError(
                "compare is about classes, and cannot find duplicates. To try a strategy on them: "
                f"activecc simulate {name} --duplicates --strategy NAME"
            )
        guard_outputs(name, outputs)
    check_table_path(args.out)
    for path in args.table or []:
        check_paper_path(path)
    if args.plot:
        check_figure_path(args.plot)
    if args.at not in (None, args.budget) and args.at not in range(0, args.budget, args.step):
        raise InputError(
            f"--at {args.at} must be the budget, or a multiple of --step {args.step} below it."
        )


def _tell_of_cells(result: experiments.Comparison, out: Path) -> None:
    """Say which were resumed, failed or gave a warning."""
    if result.n_resumed:
        print_note(f"Took {count(result.n_resumed, 'finished cell')} from {out}.cells")
    causes = result.failures.groupby(["data", "strategy", "clusterer", "error"], sort=False).size()
    for (data, strategy, clusterer, error), n in causes.items():
        print_warning(f"{count(n, 'cell')} of {strategy} + {clusterer} on {data} failed: {error}")
    if result.results.empty:
        raise InputError("Every cell failed. Mend the cause above, and run the command again.")
    if n_warned := result.results["warning"].astype(bool).sum():
        print_note(f"{out} has a warning in {count(n_warned, 'row')}.")


def _datasets(names: list[str], options: DataOptions) -> dict[str, Any]:
    stems = {name: Path(name).stem for name in names}
    datasets = {}
    for name, stem in stems.items():
        # The options about columns speak of the user's tables.
        dataset = load_data(name, DataOptions(scale=options.scale) if is_bundled(name) else options)
        if dataset.truth is None:
            raise InputError(f"Name the column of {name} that holds the classes: --truth COLUMN.")
        known = dataset.truth >= 0
        if not known.all():
            print_warning(f"{name}: left out {count((~known).sum(), 'row')} without a true class.")
        label = stem if list(stems.values()).count(stem) == 1 else name
        X = dataset.X[np.ix_(known, known)] if dataset.options.distances else dataset.X[known]
        datasets[label] = X, dataset.truth[known]
    return datasets


def _method(name: str) -> Any:
    """A built-in name as it is; else the object, or a new one of the class, that it points to."""
    source, colon, attribute = name.rpartition(":")
    if not colon:
        return name
    try:
        is_file = source.endswith(".py")
        found = runpy.run_path(source) if is_file else vars(importlib.import_module(source))
        if attribute not in found:
            raise LookupError(f"{source} defines no {attribute!r}")
        return found[attribute]() if isinstance(found[attribute], type) else found[attribute]
    except Exception as error:
        raise InputError(
            f"Cannot load {name} ({type(error).__name__}: {error}). "
            "Name an object, or a class that needs no arguments, as FILE.py:NAME or MODULE:NAME."
        ) from error
