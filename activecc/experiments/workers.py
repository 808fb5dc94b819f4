"""Running independent tasks here, in other processes or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import Any

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from activecc._blockwise import dask_client
from activecc._extras import require
from activecc._progress import progress
from activecc.errors import InputError

Task = Callable[[], Any]


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a task that raised or lost its worker."""

    message: str

    @classmethod
    def of(cls, error: BaseException) -> Failure:
        return cls(f"{type(error).__name__}: {error}")


def run_all(tasks: Sequence[Task], jobs: int, description: str) -> list[Any]:
    """The tasks' results in order. The first error ends the work."""
    results = []
    with progress(description, len(tasks)) as reached:
        for result in _parallel(jobs, "generator")(delayed(_alone)(task) for task in tasks):
            results.append(result)
            reached(len(results))
    return results


def as_finished(tasks: Sequence[Task], jobs: int, scheduler: Any) -> Iterator[tuple[int, Any]]:
    """Each task's position with its result or `Failure`, as soon as it is there."""
    return _on_joblib(tasks, jobs) if scheduler is None else _on_dask(tasks, scheduler)


def _on_joblib(tasks: Sequence[Task], jobs: int) -> Iterator[tuple[int, Any]]:
    left = dict(enumerate(tasks))
    while left:
        try:
            calls = [delayed(_attempt)(*item) for item in left.items()]
            for position, result in _parallel(jobs, "generator_unordered")(calls):
                del left[position]
                yield position, result
        except BrokenProcessPool:
            # Some task killed its worker. Only running the earliest ones alone tells which.
            for position in list(left)[: 2 * max(jobs, 2)]:
                try:
                    yield _parallel(2, "list")([delayed(_attempt)(position, left.pop(position))])[0]
                except BrokenProcessPool as error:
                    yield position, Failure.of(error)


def _on_dask(tasks: Sequence[Task], scheduler: Any) -> Iterator[tuple[int, Any]]:
    distributed = require("distributed", "dask")
    positions = {}
    with dask_client(scheduler) as client:
        try:
            for position, task in enumerate(tasks):
                positions[client.submit(_attempt, position, task, pure=False)] = position
            for future in distributed.as_completed(positions, loop=client.loop):
                try:
                    outcome = future.result()
                except Exception as error:
                    outcome = positions[future], Failure.of(error)
                yield outcome
        finally:
            client.cancel(list(positions))


def _parallel(jobs: int, return_as: str) -> Parallel:
    if not isinstance(jobs, int) or jobs == 0:
        raise InputError(f"jobs must be a number of processes, or -1 for all cores, not {jobs!r}.")
    return Parallel(jobs, return_as=return_as, batch_size=1)


def _alone(task: Task) -> Any:
    # With one thread each, sums come out the same whatever the number of workers.
    with threadpool_limits(1):
        return task()


def _attempt(position: int, task: Task) -> tuple[int, Any]:
    try:
        return position, _alone(task)
    except Exception as error:
        return position, Failure.of(error)
