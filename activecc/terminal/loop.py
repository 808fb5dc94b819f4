"""Show a screen, wait for a key, act."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from rich.console import Console
from rich.live import Live

from activecc.errors import FileError
from activecc.labelling.desk import WORDS, Desk
from activecc.terminal.keys import QUIT, Keyboard, PipedKeys, open_keys
from activecc.terminal.screens import Screen, doubt_screen, question_screen

_ANSWERS = {"y": True, "n": False, "?": None}
_MOST_DOUBTS = 200


def run_terminal(desk: Desk, console: Console) -> None:
    """Ask until the person quits, presses Ctrl-C or ends the input."""
    live = Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False)
    with suppress(KeyboardInterrupt), open_keys() as keys:
        redraws = keys.is_live and console.is_terminal and not console.is_dumb_terminal
        try:
            if redraws:
                live.start()
            _Terminal(desk, console, keys, live if redraws else None).ask()
        finally:
            if redraws:
                live.stop()


class _Terminal:
    def __init__(
        self, desk: Desk, console: Console, keys: Keyboard | PipedKeys, live: Live | None
    ) -> None:
        self._desk, self._console, self._keys, self._live = desk, console, keys, live

    def ask(self) -> None:
        desk, notice = self._desk, ""
        while True:
            prompt = desk.prompt()
            screen = question_screen(desk, prompt, notice)
            if self._keys.drop_early():
                notice = "Keys pressed before this pair appeared were ignored."
                screen = question_screen(desk, prompt, notice)
            key = self._choose(screen, [*(_ANSWERS if prompt else ()), "u", "r"])
            try:
                if key == "u":
                    notice = desk.undo()
                elif key in _ANSWERS and prompt is not None:
                    desk.answer(prompt, _ANSWERS[key])
                    notice = f"Last answer: {WORDS[_ANSWERS[key]]}."
                elif key == "r" and (outcome := self._review()) is not None:
                    notice = outcome
                else:
                    return
            except FileError as error:
                if not self._keys.is_live:
                    raise
                notice = f"Not saved. {error}"

    def _review(self) -> str | None:
        """Go through the answers that are set aside. Returns what to say, or None to quit."""
        desk, position, notice = self._desk, 0, "No answer is set aside."
        while position < len(doubts := desk.doubts(_MOST_DOUBTS)):
            doubt = doubts[position]
            screen = doubt_screen(desk, doubt, f"{position + 1} of {len(doubts)}")
            self._keys.drop_early()
            key, pair = self._choose(screen, "cfwrb"), (doubt.constraint.i, doubt.constraint.j)
            if key in (QUIT, "b"):
                return None if key == QUIT else ""
            if key == "c":
                desk.confirm(pair, doubt.constraint.must_link)
            elif key == "f":
                desk.revise(pair, not doubt.constraint.must_link)
            elif key == "w":
                desk.retract(pair)
            position += key == "r"
            notice = {"c": "Confirmed.", "f": "Changed.", "w": "Withdrawn.", "r": ""}[key]
        return notice

    def _choose(self, screen: Screen, keys: Collection[str]) -> str:
        """Wait for one of these keys, or for quit."""
        screen.is_paged = self._live is not None
        if self._live is None:
            self._console.print(screen)
        while True:
            if self._live is not None:
                self._live.update(screen, refresh=True)
            if (key := self._keys.read()) in (*keys, QUIT):
                return key
            screen.page += key == "m"
