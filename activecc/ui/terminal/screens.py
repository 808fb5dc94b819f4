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

_Lines = list[list[Segment]]


@dataclass
class Screen:
    """A body between a head and a foot. What does not fit the window goes on further pages.

    The `appendix` is a screen whose pages follow, with the words that announce it.
    """

    head: RenderableType
    body: RenderableType
    foot: RenderableType
    appendix: tuple[str, Screen] | None = None
    is_paged: bool = True
    page: int = 0

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        free = options.update(height=None)
        pages = self.pages(console, free, has_more=bool(self.appendix))
        announced = {}
        if self.is_paged and self.appendix:
            announced[len(pages) - 1], appendix = self.appendix
            pages += appendix.pages(console, free, has_more=True)
        page = self.page % len(pages)
        above, foot = pages[page]
        if pages[1:]:
            key = key_line({"m": announced.get(page, "more")})
            more = Text.assemble(key, (f"page {page + 1} of {len(pages)}", "dim"))
            above += console.render_lines(more, free, pad=False)
        for line in (*above, *foot):
            yield from line
            yield Segment.line()

    def pages(
        self, console: Console, options: ConsoleOptions, has_more: bool
    ) -> list[tuple[_Lines, _Lines]]:
        """Each page's lines above and below the one that offers more."""
        head, body, foot = (
            console.render_lines(part, options, pad=False)
            for part in (self.head, self.body, self.foot)
        )
        room = max(_LEAST_BODY_LINES, console.height - len(head) - len(foot) - 1)
        if not self.is_paged or len(body) + has_more <= room:
            return [(head + body, foot)]
        return [(head + body[n : n + room - 1], foot) for n in range(0, len(body), room - 1)]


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


def group_title(controller: AnnotatorController, cluster: int, name: str = "") -> Text:
    """A suggested name is in italics, and marked for a terminal that has none."""
    name = shorten(name or controller.title(cluster), _LONGEST_TITLE)
    is_named = cluster in controller.session.names
    title = (name, "bold") if is_named else (f"({name})", "italic")
    return Text.assemble(("■ ", colour(cluster)), title)


def group_line(controller: AnnotatorController, group: Cluster, with_example: bool = False) -> Text:
    size = ("" if controller.overview().is_exact else "~") + count(group.size, "row")
    size += ", with sub-groups" if group.id in controller.session.refined else ""
    examples = controller.views.examples(group.id, group.typical[:with_example])
    example = "".join(f"  {line}" for line in examples)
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
