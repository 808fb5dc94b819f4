"""A session's groups as a table."""

from __future__ import annotations

import pandas as pd

from activecc.describe.descriptions import Describer
from activecc.describe.protocol import SessionResult
from activecc.describe.sample import typical_rows


def summary_frame(
    session: SessionResult, describer: Describer, n_examples: int = 3
) -> pd.DataFrame:
    """A line for each cluster, by id, the largest first. Examples are row positions.

    Once a cluster is refined, `subclusters` counts each one's sub-groups.
    """
    labels, confidence, names = session.labels(), session.confidence(), session.names
    weighting = session.weighting()
    descriptions = describer(labels, names, weighting=weighting)
    examples = typical_rows(weighting.applied(describer.X), labels, confidence, n_examples)
    groups = pd.Series(confidence, dtype=float).groupby(labels)
    sizes = groups.size().sort_values(ascending=False, kind="stable")
    ids = sizes.index.tolist()
    columns = {
        "name": [names.get(cluster, "") for cluster in ids],
        "rows": sizes,
        "share": sizes / len(labels),
        "confidence": groups.mean(),
        "description": [descriptions[cluster].text for cluster in ids],
        "suggested_name": [descriptions[cluster].name for cluster in ids],
        "examples": [examples[cluster] for cluster in ids],
    }
    if (sub := session.subclusters()) is not None:
        columns["subclusters"] = pd.Series(sub.ids).where(sub.ids >= 0).groupby(labels).nunique()
    return pd.DataFrame(columns, pd.Index(ids, name="cluster"))
