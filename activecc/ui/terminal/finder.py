"""Finding a group by typing, or naming a new one."""

from __future__ import annotations

from rich.console import Group
from rich.text import Text

from activecc._text import printable
from activecc.errors import InputError
from activecc.io.tables import fold
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.terminal.keys import TypedLine
from activecc.ui.terminal.screens import Screen, group_line, head, key_line, menu, typing_line
from activecc.ui.terminal.window import Window

_OTHER_LINES = 8


def find_group(
    controller: AnnotatorController,
    window: Window,
    title: str,
    subject: str = "",
    *,
    may_found: bool = False,
    but: int | None = None,
) -> int | str | None:
    """A group's id, the name for a new group, or None if the person thinks better of it."""

    def matches(text: str) -> list[int | str]:
        found = [group for group in controller.find_groups(text) if group.id != but]
        name = " ".join(text.split())
        if window.is_piped:  # nobody sees the list, so a partial match must not do
            found = [g for g in found if fold(name) in (str(g.id), fold(controller.title(g.id)))]
        is_new = may_found and name and all(fold(group.name) != fold(name) for group in found)
        return [*(group.id for group in found), *([name] if is_new else [])]

    def draw(typed: TypedLine) -> Screen:
        listed, groups = matches(typed.text), {g.id: g for g in controller.overview().clusters}
        lines = [
            Text(f"A new group: {printable(match)}", "green")
            if isinstance(match, str)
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
