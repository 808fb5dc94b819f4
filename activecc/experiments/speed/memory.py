"""Running work in a fresh process, to learn its peak memory."""

from __future__ import annotations

import multiprocessing
import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

_STATUS = Path("/proc/self/status")


def in_fresh_process(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the process's peak resident memory in GiB (NaN except on Linux)."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measured, work).result()


def _measured(work: Callable[[], Any]) -> tuple[Any, float]:
    result = work()
    # getrusage would report the parent's peak, which a child inherits.
    peak = re.search(r"VmHWM:\s*(\d+)", _STATUS.read_text()) if _STATUS.exists() else None
    return result, int(peak[1]) / 2**20 if peak else float("nan")
