"""Records as the terminal draws them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rich import box
from rich.color import Color
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segment
from rich.style import Style
from rich.table import Table
from rich.text import Text

from activecc._text import printable
from activecc.features.images import open_image
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.comparison import Marked
from activecc.ui.controller.duplicates.views import DuplicateViews
from activecc.ui.terminal.pairs import with_reasons
from activecc.ui.terminal.screens import one_line

_SIGNS = {"equal": ("=", "dim"), "close": ("≈", "dim"), "different": ("≠", "bold yellow")}
_EMPTY = Text("(empty)", "dim italic")
_SMALL_PICTURE = 4


def side_by_side(controller: AnnotatorController, i: int, j: int) -> Table:
    if isinstance(controller.views, DuplicateViews):
        return with_reasons(controller.views, i, j)
    fields = controller.compare(i, j)
    table = Table(box=box.HORIZONTALS, expand=True, pad_edge=False, border_style="dim")
    table.add_column(style="dim", max_width=24, overflow="fold")
    table.add_column(Text(controller.name(i)), ratio=1, overflow="fold")
    table.add_column(width=1)
    table.add_column(Text(controller.name(j)), ratio=1, overflow="fold")
    table.collapse_padding = True
    if images := controller.dataset.source.images:
        table.add_row("", _Picture(images.files[i]), "", _Picture(images.files[j]))
    for field in fields:
        sign = Text(*_SIGNS[field.verdict])
        table.add_row(Text(field.name), _marked(field.a), sign, _marked(field.b))
    return table


def one_record(controller: AnnotatorController, row: int, picture_lines: int) -> Table:
    table = Table(box=box.HORIZONTALS, expand=True, pad_edge=False, border_style="dim")
    table.show_header = False
    table.add_column(style="dim", max_width=24, overflow="fold")
    table.add_column(ratio=1, overflow="fold")
    if images := controller.dataset.source.images:
        table.add_row("", _Picture(images.files[row], picture_lines))
    for name, text in controller.cells(row):
        table.add_row(Text(name), Text(text) or _EMPTY)
    return table


def members(
    controller: AnnotatorController, rows: Sequence[int], lines: list[str], indent: int = 2
) -> RenderableType:
    """The records' `lines`, or else their pictures."""
    if controller.dataset.source.images:
        return gallery(
            controller, [(Text(controller.name(row)), row) for row in rows], _SMALL_PICTURE
        )
    texts = (line or controller.name(row) for row, line in zip(rows, lines, strict=False))
    return Group(*(one_line(" " * indent, text) for text in texts))


def gallery(
    controller: AnnotatorController, captioned: list[tuple[Text, int]], picture_lines: int
) -> Table:
    files = images.files if (images := controller.dataset.source.images) else []
    grid = Table.grid(expand=True, padding=(0, 1))
    for _ in captioned:
        grid.add_column(ratio=1)
    grid.add_row(*(one_line(caption) for caption, _ in captioned))
    grid.add_row(*(_Picture(files[row], picture_lines) for _, row in captioned))
    return grid


def _marked(pieces: Marked) -> Text:
    marked = Text.assemble(*((text, "yellow" if differs else "") for text, differs in pieces))
    return marked or _EMPTY


@dataclass(frozen=True)
class _Picture:
    """A rough image, at two pixels a character."""

    file: Path
    most_lines: int | None = None

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        try:
            image = open_image(self.file, 256)
        except OSError:
            yield Text(f"({printable(self.file.name)} is missing)", "dim")
            return
        if console.color_system is None or console.no_color:
            yield Text("(--web shows the image)", "dim")
            return
        lines = self.most_lines or max(4, console.height - 12)
        image.thumbnail((options.max_width, 2 * lines))
        pixels = np.asarray(image).tolist()
        for upper, lower in zip(pixels[::2], pixels[1::2], strict=False):
            for top, bottom in zip(upper, lower, strict=True):
                yield Segment(
                    "▀", Style(color=Color.from_rgb(*top), bgcolor=Color.from_rgb(*bottom))
                )
            yield Segment.line()
