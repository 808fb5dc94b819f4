"""Show a screen, and wait for a key or for a line of text."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from rich.console import Console
from rich.live import Live

from activecc.ui.terminal.keys import QUIT, KeySource, Quit, TypedLine
from activecc.ui.terminal.piped import Pipe
from activecc.ui.terminal.screens import Screen
from activecc.ui.terminal.stopping import patient_signals


@dataclass
class Window:
    console: Console
    _source: KeySource
    _live: Live | None = None

    @property
    def is_piped(self) -> bool:
        return isinstance(self._source, Pipe)

    def drop_early(self, openers: Collection[str] = ()) -> bool:
        return self._source.drop_early(openers)

    def choose(
        self, screen: Screen, offered: Collection[str], openers: Collection[str] = ()
    ) -> str:
        """Wait for one of these keys. After one of the `openers`, a line of text is to be typed."""
        self._show(screen)
        while (key := self._source.read_key(offered, openers)) not in offered:
            if key == QUIT:
                raise Quit
            screen.page += key == "m"
            if self._live is not None:
                self._show(screen)
        return key

    def type_line(self, draw: Callable[[TypedLine], Screen], text: str = "") -> TypedLine | None:
        """Let the person edit `text` until Enter, or Escape, which gives None."""
        return self._source.read_line(text, lambda typed: self._show(draw(typed)))

    def _show(self, screen: Screen) -> None:
        screen.is_paged = self._live is not None
        if self._live is None:
            self.console.print(screen)
        else:
            self._live.update(screen, refresh=True)


@contextmanager
def open_window(console: Console) -> Iterator[Window]:
    """The block ends quietly when the person quits, sends a signal or closes the terminal."""
    with patient_signals() as stop:
        try:
            if sys.stdin is None or not sys.stdin.isatty():
                yield Window(console, Pipe(stop))
                return
            from activecc.ui.terminal.keyboard import open_keyboard  # slow to import

            with open_keyboard(stop) as keyboard, ExitStack() as stack:
                live = None
                if console.is_terminal and not console.is_dumb_terminal:
                    live = Live(
                        console=console, auto_refresh=False, transient=True, redirect_stdout=False
                    )
                    stack.enter_context(live)
                yield Window(console, keyboard, live)
        except Quit:
            stop.mute_closed_terminal()
        except OSError:
            if not stop.mute_closed_terminal():
                raise
