"""Long work in independent blocks, on this machine's cores or on a Dask cluster."""

from __future__ import annotations

import operator
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from joblib import cpu_count

from activecc._extras import require
from activecc._progress import progress
from activecc._threads import thread_budget
from activecc.errors import InputError

Part = TypeVar("Part")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_MOST_THREADS = 8  # each holds a block's arrays, and more would only wait for the interpreter

_client: ContextVar[Any] = ContextVar("client", default=None)


def map_blocks(
    work: Callable[[Part], Result], parts: Iterable[Part], description: str, *, here: bool = False
) -> Iterator[Result]:
    """The results in order. `work` and all that it holds go to each worker of a cluster once.

    Work that takes less time than sending its results would is best done `here`.
    """
    parts = list(parts)
    if len(parts) < 2:
        yield from map(work, parts)
        return
    run = _on_threads if here or _client.get() is None else _on_dask
    with progress(description, len(parts)) as reached, closing(run(work, parts)) as results:
        for done, result in enumerate(results, 1):
            reached(done)
            yield result


def n_threads() -> int:
    return min(cpu_count(), thread_budget(), _MOST_THREADS)


@contextmanager
def running_on(scheduler: Any) -> Iterator[None]:
    """Send the blocks to this Dask cluster, if it is not None."""
    if scheduler is None:
        yield
        return
    with dask_client(scheduler) as client:
        token = _client.set(client)
        try:
            yield
        finally:
            _client.reset(token)


@contextmanager
def dask_client(scheduler: Any) -> Iterator[Any]:
    """A client for an address. One that is given stays open."""
    distributed = require("distributed", "dask")
    if isinstance(scheduler, distributed.Client):
        yield scheduler
        return
    address = str(scheduler)
    try:
        distributed.comm.resolve_address(address)  # a Client made from a malformed one hangs
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {error}. "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from error
    with closing(client):
        yield client


def _on_threads(work: Callable[[Part], Result], parts: list[Part]) -> Generator[Result, None, None]:
    with ThreadPoolExecutor(n_threads()) as threads:
        yield from threads.map(work, parts)


def _on_dask(work: Callable[[Part], Result], parts: list[Part]) -> Generator[Result, None, None]:
    client = _client.get()
    (shared,) = client.scatter([work], hash=False)
    futures = [client.submit(operator.call, shared, part, pure=False) for part in parts]
    try:
        yield from (future.result() for future in futures)
    finally:
        client.cancel([shared, *futures])
