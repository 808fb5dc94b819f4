"""The commands on duplicates: the model for those without a session, and what they all say."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import pandas as pd

from activecc._text import shorten
from activecc.annotators.rates import check_error_rate
from activecc.describe.duplicates.things import Things
from activecc.describe.report.trust import DOUBTFUL
from activecc.measures.pairwise import pair_scores
from activecc.models.fields import FieldTable
from activecc.models.linkage import LinkageModel
from activecc.session.settings import Settings
from activecc.ui.cli.arguments.cleaning import FitFlags
from activecc.ui.cli.frames import print_frame

_LISTED_GROUPS = 10


def start_model(table: FieldTable, fit: FitFlags, clusterer: str | None = None) -> LinkageModel:
    """The model that a session with these options would begin with."""
    Settings(fit.n_clusters, clusterer, metric=fit.metric or "euclidean").check_for_duplicates()
    return LinkageModel.start(table, error_rate=check_error_rate(fit.error_rate), seed=fit.seed)


def summarise_things(things: Things) -> dict[str, Any]:
    """Counts, and the `least_sure` of the groups that are in doubt."""
    doubtful = things.groups[things.confidence[things.groups] < DOUBTFUL]
    listed, truth = doubtful[:_LISTED_GROUPS], things.dataset.truth
    least_sure = [
        {
            "cluster": (cluster := int(things.ids[thing])),
            "name": things.names.get(cluster),
            "rows": int(things.sizes[thing]),
            "confidence": float(things.confidence[thing]),
            "description": description,
        }
        for thing, description in zip(listed, things.description(listed), strict=True)
    ]
    return {
        "rows": len(things.thing_of),
        "clusters": len(things),
        "duplicates": things.n_duplicates,
        "groups_of_several": len(things.groups),
        "groups_in_doubt": len(doubtful),
        "lists": list(map(asdict, things.lists)),
        **({} if truth is None else pair_scores(truth, things.thing_of)._asdict()),
        "message": "\n".join([f"{things.headline}.", *things.sentences()]),
        "least_sure": least_sure,
    }


def print_least_sure(result: dict[str, Any]) -> None:
    lines = [
        (
            group["cluster"],
            shorten(group["name"] or group["description"], 50),
            f"{group['rows']:,}",
            f"{group['confidence']:.2f}",
        )
        for group in result["least_sure"]
    ]
    if lines:
        frame = pd.DataFrame(lines, columns=["cluster", "record", "rows", "confidence"])
        rest = result["groups_in_doubt"] - len(lines)
        print_frame(
            "The least sure groups", frame, 2, f"and {rest:,} more in doubt" if rest else ""
        )
