"""What one step of the model hands to the next."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from activecc._arrays import Array
from activecc.models.committee.calibration import Calibration

NOBODY = -1  # the owner of a group that is the model's own
NEW_TOPIC = -1  # the cluster in which a new row starts that fits no group

_FIRST_CHURN, _CHURN_HALVED = 0.03, 10  # as usual in the first steps, and after so many answers
_CHURN_RATE = 0.15  # the weight of the last step
_CALIBRATIONS = ("membership", "merge", "no_split")
_PLAIN = ("taught_at", "annotators", "n_added", "n_resumed", "nodes", "weighed_at")
_SPARSE_PARTS = ("data", "indices", "indptr")


def usual_churn(n_answers: int) -> float:
    """For clusters that no step has tried, after a session of that length."""
    return _FIRST_CHURN / (1 + n_answers / _CHURN_HALVED)


@dataclass(frozen=True)
class ModelState:
    """The model's whole state. It is small; all else is worked out from it and the answers.

    Attributes
    ----------
    exemplars : the starting groups' medoids, then the answered rows in the order of first mention
    beliefs : each exemplar's share in each group
    anchors : for each group, the exemplar that belongs to it by definition
    placed : each site's group
    ids : each site's cluster id one step before
    churn : as its one value, the share of sites whose id has changed in a step, lately
    taught, taught_at : the groups that the metrics were learned from, and the answers by then
    distrust : the two error rates by which each of the `annotators` is weighed
    consensus : just after a whole set was fitted, its pairs' mean left-out odds over the starts
    pool : the experts' weights if a whole set has been fitted, and else empty
    membership, merge, no_split : the regressions for the chances that a row is of its voted
        group, that a group is part of another, and that its halves are one
    owners : for each group, the id of the person's cluster whose keeper is its anchor
    given_ids : each group's cluster id if those were set from outside, and else empty
    by_hand, reserved, n_added : the placed rows and the rest, as in `Decisions`
    started : each site's cluster where the model went on from an outline, and else empty
    n_resumed : the number of those clusters, less the `n_added` then
    shares, nodes, weighed_at : the context's weighting, and the answers when it was last judged
    """

    exemplars: Array
    beliefs: sparse.csr_array
    anchors: Array
    placed: Array
    ids: Array
    churn: Array
    taught: Array
    taught_at: int
    annotators: Sequence[str | None]
    distrust: Array
    consensus: Array
    pool: Array
    membership: Calibration
    merge: Calibration
    no_split: Calibration
    owners: Array
    given_ids: Array
    by_hand: Array
    reserved: Array
    n_added: int
    started: Array
    n_resumed: int
    shares: Array
    nodes: int
    weighed_at: int

    def n_clusters(self, given: int | None) -> int | None:
        """The `given` number, after new topics and what people have founded and merged."""
        return given and max(
            1, max(given, self.n_resumed) + self.n_added, int((self.owners != NOBODY).sum())
        )

    def churn_after(self, ids: Array) -> Array:
        """With the step that has led from the state's `ids` to these."""
        return self.churn + _CHURN_RATE * (np.mean(ids != self.ids) - self.churn)

    def to_arrays(self) -> dict[str, Array]:
        arrays = {
            name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        for name in _CALIBRATIONS:
            arrays[name] = np.vstack([getattr(self, name).weights, getattr(self, name).precision])
        rest = json.dumps([getattr(self, name) for name in _PLAIN]).encode()
        arrays["rest"] = np.frombuffer(rest, np.uint8)
        return arrays | {name: getattr(self.beliefs, name) for name in _SPARSE_PARTS}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> ModelState:
        parts: dict[str, Any] = dict(arrays)
        shape = len(parts["exemplars"]), len(parts["anchors"])
        parts["beliefs"] = sparse.csr_array(tuple(map(parts.pop, _SPARSE_PARTS)), shape=shape)
        parts |= dict(zip(_PLAIN, json.loads(parts.pop("rest").tobytes()), strict=True))
        parts |= {n: Calibration(parts[n][0], parts[n][1:]) for n in _CALIBRATIONS}
        return cls(**parts)
