"""Keys and lines from a terminal, through prompt_toolkit. The drawing is rich's."""

from __future__ import annotations

import asyncio
import os
import signal
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import dropwhile, takewhile

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.input import Input, create_input
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPress, KeyPressEvent
from prompt_toolkit.layout import BufferControl, Layout, Window
from prompt_toolkit.output import DummyOutput

from activecc._text import printable
from activecc.ui.terminal.keys import DOWN, ESCAPE, QUIT, UP, Quit, TypedLine
from activecc.ui.terminal.stopping import Stop

_ENDS = ("c-c", "c-d")
_ENTER = ("c-m", "c-j")
_IDLE = (*_ENTER, " ")  # Enter and the space bar, which people add out of habit
_MOVES = {UP: -1, "s-tab": -1, DOWN: 1, "c-i": 1}
_POLL_SECONDS = 0.01
_ESCAPE_SECONDS = 0.05  # after which Escape is a key, and not the start of a sequence

# What the same keys give on the Russian, Ukrainian and Belarusian layouts.
_BY_POSITION = str.maketrans("йцукенгшщзфывапролдячсмитьіў", "qwertyuiopasdfghjklzxcvbnmso")
# On these languages' layouts н is on the n key, and must never pass for y.
_OTHER_CYRILLIC = ("sr", "mk", "bg", "bs")
_BY_SOUND = str.maketrans("љњертзуиопасдфгхјклцвбнм", "qwertyuiopasdfghjklcvbnm")


class Keyboard:
    def __init__(self, terminal: Input, stop: Stop) -> None:
        self._terminal, self._stop = terminal, stop
        self._quits = False
        language = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "")
        self._latin = _BY_SOUND if language.startswith(_OTHER_CYRILLIC) else _BY_POSITION

    def drop_early(self, openers: Collection[str] = ()) -> bool:
        presses = self._pressed()
        if opened := self._opened_line(presses, openers):
            store_typeahead(self._terminal, opened)
            return False
        early = [key for key in map(self._name, presses) if key not in _IDLE]
        self._quits |= early[-1:] == [QUIT]
        return bool(early)

    def read_key(self, offered: Collection[str], openers: Collection[str] = ()) -> str:
        while not (pressed := self._pressed()) and not self._is_over():
            time.sleep(_POLL_SECONDS)
        if self._is_over():
            raise Quit
        if opened := self._opened_line(pressed, openers):
            store_typeahead(self._terminal, opened[1:])
            return self._name(opened[0])
        first, *rest = [key for key in map(self._name, pressed) if key not in _IDLE] or [""]
        if first in _MOVES:
            return UP if _MOVES[first] < 0 else DOWN
        return "" if rest else first  # pasted text arrives all at once

    def read_line(self, text: str, show: Callable[[TypedLine], None]) -> TypedLine | None:
        try:
            return _LineEditor(self._terminal, text, show).run(self._is_over)
        except EOFError:
            raise Quit from None

    def _is_over(self) -> bool:
        return self._quits or self._stop.is_stopping or self._terminal.closed

    def _pressed(self) -> list[KeyPress]:
        """The keys since the last call."""
        presses = get_typeahead(self._terminal)
        while more := self._terminal.read_keys():
            presses += more
        presses += self._terminal.flush_keys()
        self._quits |= any(press.key in _ENDS for press in presses)
        return presses

    def _name(self, press: KeyPress) -> str:
        """A key's name, or its small Latin letter."""
        return press.key.lower().translate(self._latin)

    def _opened_line(self, presses: list[KeyPress], openers: Collection[str]) -> list[KeyPress]:
        """An opener that comes first, and its text. Enter must wait until that has been seen."""
        meant = dropwhile(lambda press: press.key in _IDLE, presses)
        line = list(takewhile(lambda press: press.key not in _ENTER, meant))
        return line if line and self._name(line[0]) in openers else []


class _LineEditor:
    """One line with the usual editing keys, above a list that the arrows move through."""

    def __init__(self, terminal: Input, text: str, show: Callable[[TypedLine], None]) -> None:
        self._line = Buffer(document=Document(text), multiline=False, on_text_changed=self._rewind)
        self._moves = 0
        bindings = KeyBindings()
        for key in _MOVES:
            bindings.add(key)(self._move)
        for key in _ENDS:
            bindings.add(key)(lambda event: event.app.exit(exception=Quit))
        bindings.add("enter")(lambda event: event.app.exit(result=self._typed()))
        bindings.add(ESCAPE)(lambda event: event.app.exit(result=None))
        self._application: Application[TypedLine | None] = Application(
            Layout(Window(BufferControl(self._line))),
            key_bindings=bindings,
            after_render=lambda _: show(self._typed()),
            input=terminal,
            output=DummyOutput(),
        )
        self._application.timeoutlen = self._application.ttimeoutlen = _ESCAPE_SECONDS

    def run(self, is_over: Callable[[], bool]) -> TypedLine | None:
        application = self._application

        async def quit_when_over() -> None:
            while not is_over():
                await asyncio.sleep(_POLL_SECONDS)
            if not application.is_done:
                application.exit(exception=Quit)

        def watch() -> None:
            application.create_background_task(quit_when_over())

        return application.run(watch, set_exception_handler=False, handle_sigint=False)

    def _typed(self) -> TypedLine:
        return TypedLine(printable(self._line.text), self._line.cursor_position, self._moves)

    def _move(self, event: KeyPressEvent) -> None:
        self._moves += _MOVES[event.key_sequence[0].key]

    def _rewind(self, _: Buffer) -> None:
        self._moves = 0


@contextmanager
def open_keyboard(stop: Stop) -> Iterator[Keyboard]:
    terminal = create_input()
    keyboard = Keyboard(terminal, stop)
    with terminal.raw_mode(), _keeping_signals():
        try:
            yield keyboard
        finally:
            keyboard.drop_early()  # or the shell would get them


@contextmanager
def _keeping_signals() -> Iterator[None]:
    """Raw mode makes Ctrl-C a key like any other, which could not break off a long step."""
    if sys.platform == "win32":
        yield
        return
    import termios
    import tty

    mode = termios.tcgetattr(sys.stdin)
    mode[tty.LFLAG] |= termios.ISIG

    def set_mode(*_: object) -> None:
        with suppress(termios.error):  # the window was closed
            termios.tcsetattr(sys.stdin, termios.TCSANOW, mode)

    set_mode()
    before = signal.signal(signal.SIGCONT, set_mode)  # after Ctrl-Z, the shell has set its own
    try:
        yield
    finally:
        signal.signal(signal.SIGCONT, before)
