"""One thread for linear algebra."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def thread_budget() -> int:
    """How many threads the caller allows linear algebra to use."""
    return min((pool["num_threads"] for pool in _controller().info()), default=1)


@contextmanager
def single_threaded() -> Iterator[None]:
    """Many small products run faster so, and round the same on any number of cores."""
    with _controller().limit(limits=1):
        yield
