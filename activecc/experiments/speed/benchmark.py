"""All speed figures from one run, each beside its reference."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from activecc.experiments.benchmark_data import read_labelled
from activecc.experiments.speed import kmeans, sessions
from activecc.experiments.speed.measurement import Measurement, in_fresh_process

N_MEASUREMENTS = 20  # with the peer's


def measure(
    size: float, peer_table: Path | None, many_classes: Path | None
) -> Iterator[Measurement]:
    """`size` scales the rows, the answers and the constraints; 1 is the full benchmark."""

    def scaled(count: int, least: int) -> int:
        return max(least, round(count * size))

    if many_classes is None:
        many = sessions.touching_blobs(scaled(20_000, 300), 26)
    else:
        many = read_labelled(many_classes)
    yield from kmeans.time_against_peer(peer_table)
    yield from kmeans.time_per_iteration(scaled(200_000, 500), scaled(2_000, 20))

    small, large, window = scaled(10_000, 200), scaled(1_000_000, 400), scaled(200, 10)
    before, small_peak = in_fresh_process(partial(sessions.time_session_on_blobs, small, window))
    run, peak = in_fresh_process(partial(sessions.time_session_on_blobs, large, window))
    fit, iteration = kmeans.reference_seconds(sessions.touching_blobs(large)[0])
    yield Measurement(f"Wait, {large:,} rows / {small:,}", run.wait(), before.wait())
    yield Measurement(f"Wait, {large:,} rows / KMeans iteration", run.wait(), iteration)
    yield Measurement("First question / KMeans fit", run.first_question, fit)
    yield Measurement("Labels for all rows / KMeans fit", run.labels, fit)
    yield Measurement(f"Peak memory, {large:,} rows / {small:,}", peak, small_peak, "GiB")
    yield Measurement(f"ARI, {large:,} rows / {small:,}", run.ari, before.ari, "")

    run = sessions.time_session(*many, 10 * window)
    late, early = run.wait(slice(-window, None)), run.wait(slice(window))
    yield Measurement(f"Wait at {len(run.waits):,} answers / {window}", late, early)

    few, lots = scaled(10_000, 20), scaled(100_000, 40)
    costs = sessions.command_costs(scaled(100_000, 200), (few, lots))
    for command, ((short, small_peak), (long, peak)) in costs.items():
        yield Measurement(f"{command}, {lots:,} constraints / {few:,}", long, short)
        yield Measurement(f"{command}, its memory", peak, small_peak, "GiB")
