"""From a block of features to each row's cluster, confidence and familiarity."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from activecc._arrays import Array
from activecc.features.encoders import Encoded, State
from activecc.models.predictor import Predictor
from activecc.predict.familiarity import Familiarity
from activecc.predict.memory import Memory
from activecc.predict.sharpness import sharpened
from activecc.predict.space import Space, detail


class Placed(NamedTuple):
    """`confidence` is the chance that a row is of a known group at all, and then of this one."""

    labels: Array
    confidence: Array
    familiarity: Array


@dataclass(frozen=True)
class Placer:
    predictor: Predictor
    sharpness: float
    space: Space
    familiarity: Familiarity
    memory: Memory | None = None

    def points(self, rows: Encoded) -> Array:
        return self.space(detail(rows, self.predictor))

    def __call__(self, rows: Encoded) -> Placed:
        chances, points = self.predictor.probabilities(rows.features), self.points(rows)
        labels = np.asarray(self.predictor.ids, np.int32)[chances.argmax(axis=1)]
        familiarity = self.familiarity(points).astype(np.float32)
        likeliest = sharpened(chances, self.sharpness).max(axis=1)
        confidence = (likeliest * familiarity).astype(np.float32)
        if self.memory is not None:
            known, labels_then, confidence_then = self.memory.recall(points)
            labels[known], confidence[known], familiarity[known] = labels_then, confidence_then, 1
        return Placed(labels, confidence, familiarity)

    def state(self) -> State:
        assert self.memory is not None
        return {
            "predictor": self.predictor.to_arrays(),
            "sharpness": self.sharpness,
            "space": asdict(self.space),
            "familiarity": asdict(self.familiarity),
            "memory": asdict(self.memory),
        }

    @classmethod
    def restore(cls, state: State) -> Placer:
        return cls(
            Predictor.from_arrays(state["predictor"]),
            float(state["sharpness"]),
            Space(**state["space"]),
            Familiarity(**state["familiarity"]),
            Memory(**state["memory"]),
        )
