"""Answers from a pipe: a key or a word on each line."""

from __future__ import annotations

import errno
import sys
import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass

from activecc._text import shorten
from activecc.errors import ActiveCCWarning
from activecc.ui.terminal.keys import QUIT, Quit, TypedLine
from activecc.ui.terminal.stopping import Stop

_WORDS = {"yes": "y", "same": "y", "no": "n", "different": "n", "undo": "u", "quit": QUIT}
_WORDS |= {"don't know": "?", "dont know": "?", "back": "b"}


@dataclass
class Pipe:
    _stop: Stop

    def drop_early(self, openers: Collection[str] = ()) -> bool:
        return False

    def read_key(self, offered: Collection[str], openers: Collection[str] = ()) -> str:
        word, is_choice = self._line().lower(), "1" in offered
        key = "n" if is_choice and word == "none" else _WORDS.get(word, word)
        if key and key not in (*offered, QUIT):
            message = (
                f"Ignored {shorten(word, 30)!r}. "
                f"Put one of these on each line: {', '.join(offered)}, or {QUIT} to quit."
            )
            warnings.warn(message, ActiveCCWarning, stacklevel=1)
        return key

    def read_line(self, text: str, show: Callable[[TypedLine], None]) -> TypedLine:
        return TypedLine(self._line())

    def _line(self) -> str:
        if not (line := self._stop.unless_stopping(_read_line)):
            raise Quit
        return line.decode("utf-8-sig", "replace").strip()


def _read_line() -> bytes:
    """An input that is closed, or that nohup has made unreadable, is at its end."""
    try:
        return b"" if sys.stdin is None else sys.stdin.buffer.readline()
    except OSError as error:
        if error.errno != errno.EBADF:
            raise
        return b""
