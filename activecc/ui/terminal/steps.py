"""The steps that a person takes in a list of groups."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from activecc.errors import FileError, InputError
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.terminal.window import Window


class Steps:
    """`count` is how many can be undone: an undo must not reach an answer, which no list shows."""

    def __init__(self, controller: AnnotatorController, window: Window) -> None:
        self._controller, self._window = controller, window
        self.count, self.notice = 0, ""

    @contextmanager
    def taking(self, key: str) -> Iterator[None]:
        version = self._controller.version
        try:
            yield
        except (FileError, InputError) as error:
            if self._window.is_piped:
                raise
            self.notice = f"Not saved. {error}"
        if self._controller.version != version:
            self.count += -1 if key == "u" else 1
