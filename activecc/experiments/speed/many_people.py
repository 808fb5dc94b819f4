"""Finding duplicates among very many made-up people, beside Splink."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from time import perf_counter, process_time
from typing import Any

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc.experiments.people import make_people
from activecc.experiments.speed import splink_peer
from activecc.experiments.speed.measurement import in_fresh_process, timed
from activecc.measures.pairwise import pair_scores
from activecc.session.opening import open_session

ANSWERS = 50


def tools() -> list[str]:
    return ["activecc", "Splink"] if find_spec(splink_peer.PEER) else ["activecc"]


def measure(sizes: list[int], seed: int) -> Iterator[dict[str, Any]]:
    """Each tool at each size, in a process of its own. Both start from a DataFrame of texts."""
    for n_rows in sizes:
        people, truth = make_people(n_rows, seed)
        for tool, run in zip(tools(), (_ours, _splink), strict=False):
            figures, peak = in_fresh_process(partial(run, people, truth))
            yield {"tool": tool, "rows": n_rows, "GiB": peak, **figures}


def _ours(people: pd.DataFrame, truth: Array) -> dict[str, float]:
    start = _clocks()
    session = open_session(people, duplicates=True)
    figures = _first_result(start, session.labels(), truth)
    waits: list[float] = []
    question = session.ask()
    while question is not None and len(waits) < ANSWERS:
        telling, _ = timed(session.tell, question, bool(truth[question.i] == truth[question.j]))
        asking, question = timed(session.ask)
        waits.append(telling + asking)
    return figures | {
        "wait": float(np.percentile(waits, 95)) if waits else np.nan,
        f"F1 at {ANSWERS}": pair_scores(truth, session.labels()).f1,
    }


def _splink(people: pd.DataFrame, truth: Array) -> dict[str, float]:
    start = _clocks()
    return _first_result(start, splink_peer.splink_labels(people), truth)


def _clocks() -> Array:
    return np.array([perf_counter(), process_time()])


def _first_result(start: Array, labels: Array, truth: Array) -> dict[str, float]:
    seconds, cpu = (_clocks() - start).tolist()
    return {"seconds": seconds, "CPU seconds": cpu, "F1": pair_scores(truth, labels).f1}
