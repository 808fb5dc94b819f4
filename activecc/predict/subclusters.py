"""The sub-groups of some rows, from a session or from a saved model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from activecc._arrays import Array


@dataclass(frozen=True)
class Subclusters:
    """Each row's sub-group within its cluster, or −1 if the cluster is not refined.

    `names` are by the ids of the cluster and of the sub-group.
    """

    ids: Array
    names: dict[tuple[int, int], str]

    def row_names(self, labels: Array) -> list[str]:
        """For rows in the clusters `labels`."""
        keys = zip(labels.tolist(), self.ids.tolist(), strict=True)
        return [self.names.get(key, "") for key in keys]

    def columns(self, labels: Array) -> dict[str, Any]:
        """For a DataFrame, with gaps outside the refined clusters."""
        ids = pd.arrays.IntegerArray(self.ids, self.ids < 0)
        return {"subcluster": ids, "subcluster_name": self.row_names(labels)}
