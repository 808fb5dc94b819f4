"""From a block of features to each row's cluster, confidence and familiarity."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from activecc._arrays import Array, dense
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
    """Rows are recognised in the `space`. If only some columns count, `focus` is the space of
    those, in which familiarity is judged. The others are held within `bounds`, their lowest and
    highest values, because the predictor may still give them a little weight."""

    predictor: Predictor
    sharpness: float
    doubt: float
    space: Space
    familiarity: Familiarity
    focus: Space | None = None
    bounds: Array | None = None
    memory: Memory | None = None

    @property
    def ids(self) -> Array:
        return np.asarray(self.predictor.ids)

    def points(self, rows: Encoded) -> Array:
        return self.space(detail(rows, self.predictor))

    def __call__(self, rows: Encoded) -> Placed:
        features = rows.features if self.bounds is None else dense(rows.features).clip(*self.bounds)
        chances, whole = self.predictor.probabilities(features), detail(rows, self.predictor)
        points = self.space(whole)
        labels = np.asarray(self.predictor.ids, np.int32)[chances.argmax(axis=1)]
        judged = points if self.focus is None else self.focus(whole)
        familiarity = self.familiarity(judged).astype(np.float32)
        likeliest = sharpened(chances, self.sharpness).max(axis=1)
        likeliest /= likeliest + (1 - likeliest) * np.exp(self.doubt)  # lowers its log odds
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
            "doubt": self.doubt,
            "space": asdict(self.space),
            "focus": self.focus and asdict(self.focus),
            "bounds": self.bounds,
            "familiarity": asdict(self.familiarity),
            "memory": asdict(self.memory),
        }

    @classmethod
    def restore(cls, state: State) -> Placer:
        return cls(
            Predictor.from_arrays(state["predictor"]),
            float(state["sharpness"]),
            float(state.get("doubt", 0)),
            Space(**state["space"]),
            Familiarity(**state["familiarity"]),
            Space(**state["focus"]) if state.get("focus") else None,
            state.get("bounds"),
            Memory(**state["memory"]),
        )
