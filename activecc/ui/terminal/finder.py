"""Finding a group by typing, or naming a new one."""

from __future__ import annotations

from dataclasses import dataclass

from rich.console import Group
from rich.text import Text

from activecc._text import count, printable
from activecc.errors import InputError
from activecc.io.tables import fold
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.overview import Cluster
from activecc.ui.terminal.keys import TypedLine
from activecc.ui.terminal.screens import Screen, group_line, head, key_line, menu, typing_line
from activecc.ui.terminal.window import Window

_OTHER_LINES = 8


@dataclass(frozen=True)
class NewName:
    """For a new group, or else for the unnamed one that the row is in."""

    name: str
    own: Cluster | None = None

    def line(self) -> Text:
        if self.own is None:
            return Text(f"A new group: {printable(self.name)}", "green")
        size = count(self.own.size, "row")
        return Text(f"Name its own group, of {size}: {printable(self.name)}", "green")


def find_group(
    controller: AnnotatorController,
    window: Window,
    title: str,
    subject: str = "",
    *,
    may_found: bool = False,
    own: Cluster | None = None,
    but: int | None = None,
) -> int | NewName | None:
    """A group's id, a new name, or None if the person thinks better of it."""

    def matches(text: str) -> list[int | NewName]:
        found = [group for group in controller.find_groups(text) if group.id != but]
        name = " ".join(text.split())
        if window.is_piped:  # nobody sees the list, so a partial match must not do
            found = [g for g in found if fold(name) in (str(g.id), fold(controller.title(g.id)))]
        is_new = may_found and name and all(fold(group.name) != fold(name) for group in found)
        names = [NewName(name), *([NewName(name, own)] if own else [])]
        return [*(group.id for group in found), *(names if is_new else [])]

    def draw(typed: TypedLine) -> Screen:
        listed, groups = matches(typed.text), {g.id: g for g in controller.overview().clusters}
        lines = [
            match.line()
            if isinstance(match, NewName)
            else group_line(controller, groups[match], with_example=True)
            for match in listed
        ]
        label = "Find a group, or name a new one" if may_found else "Find a group"
        top = Group(head(title), Text(subject, no_wrap=True), typing_line(label, typed))
        body = menu(lines, typed.moves % (len(lines) or 1), window.console.height - _OTHER_LINES)
        foot = key_line({"↑↓": "move", "Enter": "take it", "Esc": "back"})
        return Screen(top, body if lines else Text("No group matches.", "dim"), foot)

    if (typed := window.type_line(draw)) is None:
        return None
    if not (listed := matches(typed.text)) and window.is_piped and typed.text:
        raise InputError(f"No group has the name or number {typed.text!r}.")
    return listed[typed.moves % len(listed)] if listed else None
