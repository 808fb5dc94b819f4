"""Results go to standard output; progress, notes, warnings and errors to standard error."""

from __future__ import annotations

import json
import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.text import Text

from activecc._progress import Reached, reporting_to
from activecc._text import printable
from activecc.errors import ActiveCCWarning

_SECONDS_BETWEEN_LINES = 3

# Markup is off because these print users' text. Style with rich.text.Text.
stdout = Console(markup=False, highlight=False, emoji=False)
stderr = Console(markup=False, highlight=False, emoji=False, stderr=True)


def print_note(message: str) -> None:
    stderr.print(printable(message), soft_wrap=True)


def print_warning(message: str) -> None:
    stderr.print(Text.assemble(("Warning: ", "bold yellow"), printable(message)), soft_wrap=True)


def print_error(message: str) -> None:
    stderr.print(Text.assemble(("Error: ", "bold red"), printable(message)), soft_wrap=True)


def print_json(result: dict[str, Any]) -> None:
    """Print one strict JSON object, with null for a figure that is not defined."""
    print(json.dumps(_plain(result), allow_nan=False))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def progress_bar() -> Progress:
    """A rich progress bar on standard error that leaves nothing behind."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=stderr,
        transient=True,
        redirect_stdout=False,
        disable=not stderr.is_terminal,
    )


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the lower layers' work: as bars on a terminal, and as a line now and then in a log."""
    bars = progress_bar()

    @contextmanager
    def task(description: str, total: float) -> Iterator[Reached]:
        description, last_line = printable(description), time.monotonic()
        bar = bars.add_task(description, total=total)

        def reached(done: float) -> None:
            nonlocal last_line
            bars.update(bar, completed=done)
            if bars.disable and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                print_note(f"{description}: {min(done / total, 1):.0%}")

        bars.start()
        try:
            yield reached
        finally:
            bars.remove_task(bar)
            if not bars.tasks and not bars.disable:
                bars.stop()

    with reporting_to(task):
        yield


@contextmanager
def showing_warnings() -> Iterator[None]:
    """Show each warning once, as a sentence without a place in the source."""
    seen: set[str] = set()

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in seen:
            seen.add(str(message))
            print_warning(str(message))

    with warnings.catch_warnings():
        warnings.simplefilter("always", ActiveCCWarning)
        warnings.showwarning = show
        yield
