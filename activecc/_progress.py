"""Progress of long work in the lower layers, which a face may choose to show."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Reached = Callable[[float], None]
Reporter = Callable[[str, float], AbstractContextManager[Reached]]

_reporter: ContextVar[Reporter | None] = ContextVar("reporter", default=None)


def progress(description: str, total: float) -> AbstractContextManager[Reached]:
    """A piece of work. Call what it gives with how much of `total` is done."""
    reporter = _reporter.get()
    return nullcontext(lambda _: None) if reporter is None else reporter(description, total)


def is_reported() -> bool:
    return _reporter.get() is not None


@contextmanager
def reporting_to(reporter: Reporter) -> Iterator[None]:
    token = _reporter.set(reporter)
    try:
        yield
    finally:
        _reporter.reset(token)
