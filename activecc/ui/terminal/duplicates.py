"""Looking through the duplicates, to take rows out, join groups and search."""

from __future__ import annotations

from dataclasses import replace

from rich.console import Group, RenderableType
from rich.text import Text

from activecc._arrays import Array
from activecc._text import count
from activecc.describe.report.trust import DOUBTFUL
from activecc.describe.search import Hits
from activecc.errors import InputError
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.duplicates import listing
from activecc.ui.controller.duplicates.views import duplicate_views
from activecc.ui.terminal import keys
from activecc.ui.terminal.keys import TypedLine
from activecc.ui.terminal.pairs import named, with_reasons
from activecc.ui.terminal.records import one_record
from activecc.ui.terminal.screens import Screen, head, key_line, notice_line, one_line, typing_line
from activecc.ui.terminal.steps import Steps
from activecc.ui.terminal.window import Window

_CELL_LENGTH = 120
_OTHER_LINES = 6  # of the screen for joining


class ThingList:
    """A page of things, with one in focus. Below it, one of its rows stands beside the surest."""

    def __init__(self, controller: AnnotatorController, window: Window) -> None:
        self._controller, self._window = controller, window
        self._views = duplicate_views(controller.views)
        self._wanted = listing.Wanted()
        self._found: Hits | Array | None = None
        self._place = self._turn = 0  # of the thing in the list, and of the row in the thing
        self._steps = Steps(controller, window)

    def browse(self) -> None:
        while True:
            every = listing.listed(self._views.things(), self._wanted, self._found)
            self._place = max(0, min(self._place, len(every) - 1))
            rows = self._rows(every)
            actions = {}
            if rows[1:]:
                actions = {"t": f"take out {self._controller.name(rows[1])}", "c": "confirm"}
            actions |= ({"r": "next row"} if rows[2:] else {}) | ({"j": "join"} if rows else {})
            others = {"n": "next page", "p": "previous"} if len(every) > self._page_size else {}
            others |= {"f": "find"} | ({"u": "undo"} if self._steps.count else {}) | {"b": "back"}
            foot = Group(notice_line(self._steps.notice), key_line(actions), key_line(others))
            self._window.drop_early("fj")
            offered = [*actions, *others, keys.UP, keys.DOWN, keys.ESCAPE]
            key = self._window.choose(self._screen(every, foot), offered, "fj")
            if key in ("b", keys.ESCAPE):
                if not self._wanted.text:
                    return
                self._look_for("")
                continue
            with self._steps.taking(key):
                self._steps.notice = self._act(key, every, rows)

    @property
    def _page_size(self) -> int:
        return max(3, (self._window.console.height - 4) // 4)

    def _rows(self, every: Array) -> list[int]:
        """Those of the thing in focus: the surest, and then the others from the one on show."""
        if not len(every):
            return []
        first, *rest = listing.rows_of(self._views.things(), every[self._place], self._found)
        turn = self._turn % (len(rest) or 1)
        return [first, *rest[turn:], *rest[:turn]]

    def _act(self, key: str, every: Array, rows: list[int]) -> str:
        controller, size = self._controller, self._page_size
        if steps := {keys.UP: -1, keys.DOWN: 1, "p": -size, "n": size}.get(key):
            self._place, self._turn = self._place + steps, 0
        elif key == "r":
            self._turn += 1
        elif key == "u":
            return controller.undo()
        elif key == "t":
            return controller.take_out(rows[1:2])
        elif key == "c":
            self._turn = 0
            return controller.keep_together(rows[0])
        elif key == "f":
            hint = key_line({"Enter": "find rows with these words", "Esc": "back"})
            typed = self._window.type_line(
                lambda typed: self._screen(every, Group(typing_line("Find", typed), hint))
            )
            if typed is not None:
                self._look_for(typed.text.strip())
        elif (other := self._pick_other(rows[0])) is not None:
            return controller.join((rows[0], other))
        return ""

    def _look_for(self, text: str) -> None:
        self._wanted, self._place, self._turn = replace(self._wanted, text=text), 0, 0
        self._found, self._steps.notice = listing.search(self._views, self._wanted), ""

    def _pick_other(self, row: int) -> int | None:
        """A row of the thing that this row's is to be joined with."""
        views, known = self._views, dict[str, Array]()

        def matches(text: str) -> Array:
            if text not in known:
                wanted = listing.Wanted(text, like=row)
                known[text] = listing.listed(views.things(), wanted, listing.search(views, wanted))
            return known[text]

        def draw(typed: TypedLine) -> Screen:
            every, size = matches(typed.text), self._window.console.height - _OTHER_LINES
            subject = one_line(named(views, row), " ", views.digest(row))
            top = Group(head("What else is the same thing?"), subject, typing_line("Find", typed))
            body = self._page(every, typed.moves % (len(every) or 1), max(3, size))
            return Screen(top, body, key_line({"↑↓": "move", "Enter": "join", "Esc": "back"}))

        if (typed := self._window.type_line(draw)) is None:
            return None
        every = matches(typed.text)
        # Nobody sees the list, so the first of several must not do.
        if self._window.is_piped and (len(every) != 1 or not typed.text):
            raise InputError(f"A join needs words that just one thing has, unlike {typed.text!r}.")
        return int(views.things().firsts[every[typed.moves % len(every)]]) if len(every) else None

    def _page(self, every: Array, place: int, size: int) -> RenderableType:
        views, things = self._views, self._views.things()
        lines = []
        for n, thing in enumerate(listing.paged(every, place // size, size)[0]):
            sureness, rows = float(things.confidence[thing]), listing.rows_of(things, thing)
            lines.append(
                one_line(
                    ("> " if n == place % size else "  ", "bold cyan"),
                    (
                        f"{listing.how_sure(sureness):>8} ",
                        "yellow" if sureness < DOUBTFUL else "dim",
                    ),
                    (f"{count(len(rows), 'row'):>7}  ", "dim"),
                    (views.digest(rows[0]), "bold" if n == place % size else ""),
                )
            )
        return Group(*lines) if lines else Text("None.", "dim")

    def _screen(self, every: Array, foot: RenderableType) -> Screen:
        views, size, rows = self._views, self._page_size, self._rows(every)
        title = f"{count(len(every), 'group')} of duplicates, the doubtful first"
        if self._wanted.text:
            title = f"{count(len(every), 'thing')} with “{self._wanted.text}”"
        _, page, pages = listing.paged(every, self._place // size, size)
        top = head(title, f"page {page + 1:,} of {pages:,} · ↑↓ move")
        body: RenderableType = Text()
        if rows[1:]:
            body = with_reasons(views, rows[0], rows[1], _CELL_LENGTH)
        elif rows:
            body = Group(Text(), named(views, rows[0]), one_record(self._controller, rows[0], 0))
        return Screen(Group(top, self._page(every, self._place, size)), body, foot)
