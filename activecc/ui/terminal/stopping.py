"""Ctrl-C, SIGTERM and a closed terminal ask to stop. The step at hand is finished first."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

T = TypeVar("T")

_PATIENCE = 2  # presses of Ctrl-C; one more breaks off at once
_WAIT = b"\nStopping, and writing the result. One more Ctrl-C breaks off without it.\n"


class _Woken(BaseException):
    """Ends a wait for input."""


class Stop:
    def __init__(self) -> None:
        self.is_stopping = False
        self._is_waiting = False
        self._presses = 0
        self._terminals = [stream for stream in (1, 2) if os.isatty(stream)]

    def handle(self, number: int, _: object) -> None:
        self.is_stopping = True
        self.mute_closed_terminal()
        if number == signal.SIGINT:
            self._presses += 1
            if self._presses > _PATIENCE:
                raise KeyboardInterrupt
            if self._presses == _PATIENCE:
                with suppress(OSError):
                    os.write(2, _WAIT)  # print may be what was interrupted
        if self._is_waiting:
            self._is_waiting = False
            raise _Woken

    def unless_stopping(self, read: Callable[[], T]) -> T | None:
        """What `read` returns, or None as soon as a stop is asked for."""
        with suppress(_Woken):
            try:
                self._is_waiting = True
                return None if self.is_stopping else read()
            finally:
                self._is_waiting = False
        return None

    def mute_closed_terminal(self) -> bool:
        """Whether the terminal is gone. If so, printing goes nowhere, and so cannot fail."""
        closed = [stream for stream in self._terminals if not os.isatty(stream)]
        for stream in closed:
            nowhere = os.open(os.devnull, os.O_WRONLY)
            os.dup2(nowhere, stream)
            os.close(nowhere)
        return bool(closed)


@contextmanager
def patient_signals() -> Iterator[Stop]:
    """Within this, signals only set `is_stopping`, but for a third Ctrl-C. It may be nested."""
    if isinstance(outer := getattr(signal.getsignal(signal.SIGINT), "__self__", None), Stop):
        yield outer
        return
    stop, numbers = Stop(), [signal.SIGINT, signal.SIGTERM]
    for name in ("SIGHUP", "SIGBREAK"):
        # Under nohup a hang-up is to be ignored.
        if hasattr(signal, name) and signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:
            numbers.append(signal.Signals[name])
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    before = {number: signal.signal(number, stop.handle) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
