"""Printing DataFrames, as tables and as JSON."""

from __future__ import annotations

import math
from typing import Any

import pandas as pd
from rich import box
from rich.table import Table
from rich.text import Text

from activecc._text import printable
from activecc.ui.cli.console import stdout


def print_frame(title: str, frame: pd.DataFrame, n_labels: int = 1, note: str = "") -> None:
    """Print cells as they are: `n_labels` columns of names, then numbers."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for place, name in enumerate(frame):
        is_label = place < n_labels
        header = Text(printable(str(name)))
        table.add_column(header, justify="left" if is_label else "right", overflow="fold")
    for row in frame.itertuples(index=False):
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    stdout.print(Text(title, "bold"))
    stdout.print(table)
    if note:
        stdout.print(Text(note, "dim"))
    stdout.print()


def formatted(numbers: Any, spec: str) -> Any:
    """A DataFrame or a Series as texts, with a dash for NaN."""
    return numbers.map(lambda value: "–" if math.isnan(value) else format(value, spec))


def json_rows(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A dict for each row, with a named index among the columns."""
    return (frame.reset_index() if any(frame.index.names) else frame).to_dict("records")
