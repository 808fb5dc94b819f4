"""Two records that may be one thing, as the terminal draws them."""

from __future__ import annotations

from rich import box
from rich.table import Table
from rich.text import Text

from activecc._text import shorten
from activecc.ui.controller.duplicates.comparison import Compared
from activecc.ui.controller.duplicates.differences import Graded, cut
from activecc.ui.controller.duplicates.views import DuplicateViews

_GRADES = ("", "yellow", "bold yellow underline", "yellow", "reverse", "dim")
_SIGNS = {"equal": ("=", "dim"), "similar": ("≈", "dim"), "different": ("≠", "bold yellow")}
_LONGEST_NAME = 12


def with_reasons(views: DuplicateViews, i: int, j: int, most: int | None = None) -> Table:
    """Cells are cut after `most` characters."""
    i, j = views.in_order((i, j))
    # A window holds few lines, and a cell that only one row has tells the least.
    lines = sorted(views.compared(i, j), key=lambda line: line.verdict == "missing")
    has_reasons = any(line.reason for line in lines)
    table = Table(box=box.HORIZONTALS, expand=True, pad_edge=False, border_style="dim")
    table.add_column(style="dim", max_width=_LONGEST_NAME, overflow="fold")
    table.add_column(named(views, i), ratio=1, overflow="fold")
    table.add_column(width=1)
    table.add_column(named(views, j), ratio=1, overflow="fold")
    table.collapse_padding = True
    if has_reasons:
        table.add_column(Text("a match?", "not bold dim"), no_wrap=True)
    for line in lines:
        empty = Text("(empty)" if line.verdict else "", "dim italic")
        a, b = (graded(cut(cell, most) if most else cell) or empty for cell in (line.a, line.b))
        sign = Text(*_SIGNS.get(line.verdict, ("", "")))
        table.add_row(Text(line.name), a, sign, b, *[_reason(line)] * has_reasons)
    return table


def named(views: DuplicateViews, row: int) -> Text:
    own = shorten(views.records.list_of(row), 20)
    return Text.assemble((own and f"{own} ", "cyan"), views.records.name_in_list(row))


def graded(pieces: Graded) -> Text:
    return Text.assemble(*((text, _GRADES[grade]) for text, grade in pieces))


def _reason(line: Compared) -> Text:
    """The bar says how strongly, for which there is no room in words."""
    if line.reason is None or not (strength := line.reason.strength):
        return Text()
    side, style = ("for", "green") if strength > 0 else ("against", "red")
    return Text.assemble(
        ("■" * abs(strength), style), ("·" * (3 - abs(strength)), "dim"), " ", side
    )
