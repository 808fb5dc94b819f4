"""Looking through the groups, to name, merge and refine them."""

from __future__ import annotations

from rich.console import Group, RenderableType
from rich.text import Text

from activecc._text import count
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.overview import Cluster
from activecc.ui.terminal import keys
from activecc.ui.terminal.finder import find_group
from activecc.ui.terminal.records import members
from activecc.ui.terminal.screens import (
    Screen,
    group_line,
    head,
    key_line,
    menu,
    notice_line,
    typing_line,
)
from activecc.ui.terminal.steps import Steps
from activecc.ui.terminal.window import Window

_OTHER_LINES = 13
_MOVES = {keys.UP: -1, keys.DOWN: 1}


class GroupList:
    """The groups by size, with one of them in focus."""

    def __init__(self, controller: AnnotatorController, window: Window) -> None:
        self._controller, self._window = controller, window
        self._focus: int | None = None
        self._steps = Steps(controller, window)

    def browse(self) -> int | None:
        """Until the person goes back, or picks a group to sort into sub-groups."""
        while True:
            groups, group = self._groups()
            actions = {"a": "accept name"} if self._suggestion(group) else {}
            actions |= {"e": "edit name", "f": "find"} | ({"j": "join"} if groups[1:] else {})
            actions |= {} if self._controller.inside else {"s": "sub-groups"}
            actions |= ({"u": "undo"} if self._steps.count else {}) | {"b": "back"}
            screen = self._screen(Group(notice_line(self._steps.notice), key_line(actions)))
            openers = actions.keys() & {"e", "f", "j"}
            self._window.drop_early(openers)
            key = self._window.choose(screen, [*actions, *_MOVES, keys.ESCAPE], openers)
            if key in ("b", keys.ESCAPE):
                return None
            with self._steps.taking(key):
                if key == "s":
                    self._controller.refine(group.id)
                    return group.id
                self._steps.notice = self._act(key, group)

    def _groups(self) -> tuple[list[Cluster], Cluster]:
        groups = sorted(self._controller.overview().clusters, key=lambda group: -group.size)
        return groups, next((group for group in groups if group.id == self._focus), groups[0])

    def _suggestion(self, group: Cluster) -> str:
        return "" if group.name else self._controller.descriptions()[group.id].name

    def _act(self, key: str, group: Cluster) -> str:
        controller, window = self._controller, self._window
        if key in _MOVES:
            self._move(_MOVES[key])
        elif key == "u":
            return controller.undo()
        elif key == "a":
            return self._name(group, self._suggestion(group))
        elif key == "e":
            hint = key_line({"Enter": "save", "Ctrl-U": "clear", "Esc": "back"})
            typed = window.type_line(
                lambda typed: self._screen(Group(typing_line("Name", typed), hint)), group.name
            )
            if typed is not None and typed.text.strip() != group.name:
                return self._name(group, typed.text)
        elif key == "f":
            if isinstance(found := find_group(controller, window, "Go to a group"), int):
                self._focus = found
        else:
            title = f"Join “{controller.title(group.id)}” with which group?"
            found = find_group(controller, window, title, but=group.id)
            if isinstance(found, int):
                told = controller.merge(group.id, found)
                self._focus = int(controller.session.labels(group.typical[:1])[0])
                return told
        return ""

    def _name(self, group: Cluster, name: str) -> str:
        told = self._controller.name_cluster(group.id, name)
        self._move(1)
        return f"Group {group.id} is now “{name.strip()}”." if name.strip() else told

    def _move(self, steps: int) -> None:
        groups, group = self._groups()
        self._focus = groups[(groups.index(group) + steps) % len(groups)].id

    def _screen(self, foot: RenderableType) -> Screen:
        controller, (groups, group) = self._controller, self._groups()
        named = sum(bool(one.name) for one in groups)
        lines = [group_line(controller, one) for one in groups]
        traits = controller.descriptions()[group.id].text or "Nothing sets this group apart."
        body = Group(
            menu(lines, groups.index(group), self._window.console.height - _OTHER_LINES),
            Text(),
            Text(traits, "bold", no_wrap=True, overflow="ellipsis"),
            members(controller, group.typical, controller.views.examples(group.id, group.typical)),
        )
        return Screen(head(count(len(groups), "group"), f"{named:,} named · ↑↓ move"), body, foot)
