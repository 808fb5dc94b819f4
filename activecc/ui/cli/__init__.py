"""The `activecc` command. `arguments/` says what each subcommand takes; a module here does it."""

from __future__ import annotations

import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import activecc
from activecc.errors import ActiveCCError
from activecc.ui.cli.arguments import cleaning, experiments, labelling
from activecc.ui.cli.arguments.parsing import as_command
from activecc.ui.cli.console import print_error, showing_progress, showing_warnings

USER_ERROR = 2

app = typer.Typer(
    help="Cluster data by answering a few same-or-different questions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

benchmarks = typer.Typer(help="Measure the figures that the docs state.", no_args_is_help=True)
app.add_typer(benchmarks, name="benchmark")

# The work is done by the function of the command's name, in the module of the same name.
COMMANDS = {
    "label": labelling.LabelArguments,
    "export": labelling.ExportArguments,
    "assign": labelling.AssignArguments,
    "cluster": cleaning.ClusterArguments,
    "audit": cleaning.AuditArguments,
    "prune": cleaning.PruneArguments,
    "simulate": experiments.SimulateArguments,
    "compare": experiments.CompareArguments,
    "replicate": experiments.ReplicateArguments,
}
BENCHMARKS = {
    "speed": experiments.SpeedArguments,
    "scale": experiments.ScaleArguments,
    "quality": experiments.QualityArguments,
    "harm": experiments.HarmArguments,
    "pruning": experiments.PruningArguments,
    "intervals": experiments.IntervalsArguments,
    "columns": experiments.ColumnsArguments,
    "duplicates": experiments.DuplicatesArguments,
}
for name, arguments in COMMANDS.items():
    app.command(name)(as_command(arguments, f"{__name__}.{name}:{name}"))
for name, arguments in BENCHMARKS.items():
    benchmarks.command(name)(as_command(arguments, f"{__name__}.benchmark:{name}"))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"activecc {activecc.__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line and exit. A user's mistake gives one message and status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a terminal may lack signs such as ≠
    try:
        with showing_warnings(), showing_progress():
            app(arguments, prog_name="activecc")
    except ActiveCCError as error:
        print_error(str(error))
        sys.exit(USER_ERROR)
    except MemoryError:
        print_error("The memory is full. Leave out some columns, or work on a sample of the rows.")
        sys.exit(USER_ERROR)
