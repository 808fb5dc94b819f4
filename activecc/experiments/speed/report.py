"""All speed figures from one run, each beside its reference."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from activecc.experiments.speed import kmeans, loop
from activecc.experiments.speed.memory import in_fresh_process
from activecc.experiments.tables import read_labelled


class Figure(NamedTuple):
    what: str
    ours: float
    reference: float
    unit: str = "s"


def measure(size: float, peer_table: Path | None, many_classes: Path | None) -> Iterator[Figure]:
    """`size` scales the rows, the answers and the constraints; 1 is the full benchmark."""

    def scaled(count: int, least: int) -> int:
        return max(least, round(count * size))

    if many_classes is None:
        many = loop.touching_blobs(scaled(20_000, 300), 26)
    else:
        many = read_labelled(many_classes)
    if (peer := kmeans.time_against_peer(peer_table)) is not None:
        yield Figure(
            f"PCKMeans fit, {peer.data} / the peer's", peer.seconds, peer.reference_seconds
        )
    for t in kmeans.time_per_iteration(scaled(200_000, 500), n_constraints=scaled(2_000, 20)):
        yield Figure(f"{t.clusterer} iteration, {t.data} / KMeans", t.seconds, t.reference_seconds)

    small, large, window = scaled(10_000, 200), scaled(1_000_000, 400), scaled(loop.WINDOW, 10)
    before, small_peak = in_fresh_process(partial(loop.run_on_blobs, small, window))
    run, peak = in_fresh_process(partial(loop.run_on_blobs, large, window))
    fit, iteration = loop.kmeans_seconds(large)
    yield Figure(f"Wait, {large:,} rows / {small:,}", run.wait(), before.wait())
    yield Figure(f"Wait, {large:,} rows / KMeans iteration", run.wait(), iteration)
    yield Figure("First question / KMeans fit", run.first_question, fit)
    yield Figure("Labels for all rows / KMeans fit", run.labels, fit)
    yield Figure(f"Peak memory, {large:,} rows / {small:,}", peak, small_peak, "GiB")
    yield Figure(f"ARI, {large:,} rows / {small:,}", run.ari, before.ari, "")

    run = loop.run_session(*many, 10 * window)
    late, early = run.wait(slice(-window, None)), run.wait(slice(window))
    yield Figure(f"Wait at {len(run.waits):,} answers / {window}", late, early)

    few, lots = scaled(10_000, 20), scaled(100_000, 40)
    for command, (low, high) in loop.command_costs(scaled(100_000, 200), (few, lots)).items():
        yield Figure(f"{command}, {lots:,} constraints / {few:,}", high[0], low[0])
        yield Figure(f"{command}, its memory", high[1], low[1], "GiB")
