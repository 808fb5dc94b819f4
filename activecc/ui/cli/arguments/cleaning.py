"""The arguments of the commands that work with a set of constraints."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from activecc.ui.cli.arguments.shared import (
    FORMATS,
    Clusterer,
    Clusters,
    ColumnFlags,
    ConstraintFlags,
    Constraints,
    Data,
    DuplicateFlags,
    ErrorRate,
    FileFlags,
    Json,
    Merged,
    Metric,
    Out,
    SameFormat,
    Seed,
    choice,
    option,
)

COHERENCES = ("strict", "graded", "local")


@dataclass(frozen=True)
class FitFlags:
    """What is known of the clusters and the mistakes."""

    n_clusters: Clusters = None
    metric: Metric = None
    error_rate: ErrorRate = None
    seed: Seed = 0

    def settings(self) -> dict[str, Any]:
        """As `prune` and `CommitteeClustering` take them."""
        return {
            "n_clusters": self.n_clusters,
            "metric": self.metric or "euclidean",
            "error_rate": self.error_rate,
            "random_state": self.seed,
        }


@dataclass(frozen=True, kw_only=True)
class ClusterArguments:
    """Cluster under constraints that exist already."""

    data: Data
    constraints: Constraints = None
    clusterer: Clusterer = None
    prune_first: Annotated[
        bool, option("--prune", help="First drop what `activecc prune` would drop.")
    ] = False
    fit: FitFlags
    out: Out = None
    same_format: SameFormat = False
    merged: Merged = None
    as_json: Json = False
    reading: ConstraintFlags
    duplicates: DuplicateFlags
    columns: ColumnFlags
    file: FileFlags


@dataclass(frozen=True, kw_only=True)
class AuditArguments:
    """Measure constraint sets, list their conflicts and suspects, and rank them."""

    data: Data
    # An option takes one value, so the further files of `--constraints A B C` arrive here.
    more: Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]", hidden=True)] = None
    constraints: Annotated[
        list[Path] | None,
        option("--constraints", "-c", metavar="FILE...", help="One set, or several to rank."),
    ] = None
    top: Annotated[
        int, option("--top", min=0, metavar="N", help="How many conflicts and suspects to list.")
    ] = 10
    kind: Annotated[str, choice("--coherence", COHERENCES, "The kind of coherence.")] = "graded"
    clusterer: Annotated[
        str | None,
        option("--clusterer", metavar="NAME", help="For informativeness. By default k-means."),
    ] = None
    fit: FitFlags
    as_json: Json = False
    reading: ConstraintFlags
    duplicates: DuplicateFlags
    columns: ColumnFlags
    file: FileFlags


@dataclass(frozen=True, kw_only=True)
class PruneArguments:
    """Write the constraints worth keeping. With -k, that many clusters can satisfy them."""

    data: Data
    constraints: Constraints = None
    out: Annotated[
        Path | None, option("--out", "-o", metavar="FILE", help="Write the kept set.")
    ] = None
    dropped: Annotated[
        Path | None,
        option("--dropped", metavar="FILE", help="Write the rest; in a table, with the reasons."),
    ] = None
    verdicts: Annotated[
        Path | None,
        option("--verdicts", metavar="FILE", help="Write one line for each pair, with its votes."),
    ] = None
    out_format: Annotated[
        str | None, choice("--out-format", FORMATS, "By default the name of --out decides.")
    ] = None
    keep: Annotated[
        int | None, option("--keep", min=0, metavar="N", help="Keep the N most useful.")
    ] = None
    threshold: Annotated[
        float | None,
        option("--threshold", min=0, max=1, metavar="P", help="Drop above this suspicion."),
    ] = None
    protect: Annotated[
        Path | None, option("--protect", metavar="FILE", help="Constraints never to drop.")
    ] = None
    fit: FitFlags
    as_json: Json = False
    reading: ConstraintFlags
    duplicates: DuplicateFlags
    columns: ColumnFlags
    file: FileFlags
