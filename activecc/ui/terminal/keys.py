"""The names of keys, and what any source of them can do."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Protocol

# The last three are also prompt_toolkit's names.
QUIT, ESCAPE, UP, DOWN = "q", "escape", "up", "down"


class Quit(Exception):
    """The person has had enough, the input has ended, or a signal asks to stop."""


@dataclass(frozen=True)
class TypedLine:
    """A line being typed. `moves` counts the steps down a list since it last changed."""

    text: str
    cursor: int = 0
    moves: int = 0


class KeySource(Protocol):
    """A keyboard or a pipe. Reading raises `Quit` when there is nothing more to wait for.

    `openers` are the keys that open a line of text. What follows one of them belongs to that line.
    """

    def drop_early(self, openers: Collection[str] = ()) -> bool:
        """Forget keys that would answer what nobody has seen yet, and say if there were any."""

    def read_key(self, offered: Collection[str], openers: Collection[str] = ()) -> str:
        """The next key, which may be none of those offered."""

    def read_line(self, text: str, show: Callable[[TypedLine], None]) -> TypedLine | None:
        """A line in place of `text`, or None if the person thinks better of it."""
