"""A measured figure beside its reference, and the means to take one."""

from __future__ import annotations

import multiprocessing
import re
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

COLUMNS, CLUSTERS = 32, 10  # of all synthetic data
REPEATS = 3

_STATUS = Path("/proc/self/status")


class Measurement(NamedTuple):
    what: str
    ours: float
    reference: float
    unit: str = "s"


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """The seconds that a call takes, and its result."""
    start = perf_counter()
    result = work(*arguments, **options)
    return perf_counter() - start, result


def in_fresh_process(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the process's peak resident memory in GiB (NaN except on Linux)."""
    context: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
    context.set_forkserver_preload(["activecc.experiments.speed.sessions"])  # imported only once
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_with_peak_memory, work).result()


def _with_peak_memory(work: Callable[[], Any]) -> tuple[Any, float]:
    result = work()
    # getrusage would report the parent's peak, which a child inherits.
    peak = re.search(r"VmHWM:\s*(\d+)", _STATUS.read_text()) if _STATUS.exists() else None
    return result, int(peak[1]) / 2**20 if peak else float("nan")
