"""The pieces of every screen. Users' text goes only into `Text`, which has no markup."""

from __future__ import annotations

from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from activecc._text import count, printable, shorten
from activecc.describe.colours import colour
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.overview import Cluster
from activecc.ui.terminal.keys import TypedLine

_LEAST_BODY_LINES = 4
_LEAST_MENU_LINES = 3
_LONGEST_TITLE = 60


@dataclass
class Screen:
    """A body between a head and a foot. What does not fit the window goes on further pages."""

    head: RenderableType
    body: RenderableType
    foot: RenderableType
    is_paged: bool = True
    page: int = 0

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        free = options.update(height=None)
        head, body, foot = (
            console.render_lines(part, free, pad=False)
            for part in (self.head, self.body, self.foot)
        )
        room = max(_LEAST_BODY_LINES, console.height - len(head) - len(foot) - 1)
        if self.is_paged and len(body) > room:
            pages = -(-len(body) // (room - 1))
            page = self.page % pages
            body = body[page * (room - 1) :][: room - 1]
            more = Text.assemble(key_line({"m": "more"}), (f"page {page + 1} of {pages}", "dim"))
            body += console.render_lines(more, free, pad=False)
        for line in (*head, *body, *foot):
            yield from line
            yield Segment.line()


def head(title: str, side: str = "") -> RenderableType:
    grid = Table.grid(expand=True, padding=(0, 1))
    grid.add_column()
    grid.add_column(justify="right")
    grid.add_row(Text(printable(title), "bold"), Text(printable(side), "dim"))
    return grid


def key_line(keys: dict[str, str]) -> Text:
    parts = (((f"[{key}]", "bold cyan"), f" {action}  ") for key, action in keys.items())
    return Text.assemble(*(piece for part in parts for piece in part))


def notice_line(notice: str) -> Text:
    return Text(printable(notice), "yellow")


def typing_line(label: str, typed: TypedLine) -> Text:
    before, after = typed.text[: typed.cursor], typed.text[typed.cursor :]
    return Text.assemble((f"{label}: ", "cyan"), before, ("▏", "bold"), after)


def one_line(*pieces: Text | str | tuple[str, str]) -> Text:
    return Text.assemble(*pieces, no_wrap=True, overflow="ellipsis")


def group_title(controller: AnnotatorController, cluster: int) -> Text:
    """A suggested name is in italics, and marked for a terminal that has none."""
    name = shorten(controller.title(cluster), _LONGEST_TITLE)
    is_named = cluster in controller.session.names
    title = (name, "bold") if is_named else (f"({name})", "italic")
    return Text.assemble(("■ ", colour(cluster)), title)


def group_line(controller: AnnotatorController, group: Cluster, with_example: bool = False) -> Text:
    size = ("" if controller.overview().is_exact else "~") + count(group.size, "row")
    example = f"  {controller.digest(group.typical[0])}" if with_example else ""
    return one_line(
        f"{group.id:>3} ", group_title(controller, group.id), (f"  {size}{example}", "dim")
    )


def menu(lines: list[Text], chosen: int, room: int) -> RenderableType:
    """As many lines round the chosen one as there is room for."""
    room = max(_LEAST_MENU_LINES, room)
    first = max(0, min(chosen - room // 2, len(lines) - room))
    shown = [
        one_line(("> " if n == chosen else "  ", "bold cyan"), lines[n])
        for n in range(first, min(first + room, len(lines)))
    ]
    if len(shown) < len(lines):
        shown.append(Text(f"  {chosen + 1:,} of {len(lines):,}", "dim"))
    return Group(*shown)
