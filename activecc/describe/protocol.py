"""What a description reads of a session, which lies in a layer above this one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Protocol

import pandas as pd

from activecc._arrays import Array
from activecc.constraints import ConstraintSet
from activecc.pruning import PruneResult


class Answer(Protocol):
    @property
    def annotator(self) -> str | None: ...
    @property
    def imported(self) -> bool: ...
    @property
    def via(self) -> str | None: ...


class Advice(Protocol):
    @property
    def message(self) -> str: ...


class SessionResult(Protocol):
    """The clusters, and what they rest on. `Session` documents each member."""

    def labels(self) -> Array: ...
    def confidence(self) -> Array: ...
    def advice(self) -> Advice: ...
    @property
    def names(self) -> Mapping[int, str]: ...
    @property
    def n_questions(self) -> int: ...
    @property
    def answers(self) -> Sequence[Answer]: ...
    @property
    def constraints(self) -> ConstraintSet: ...
    @property
    def pruned(self) -> PruneResult: ...
    @property
    def error_rate(self) -> float: ...
    @property
    def annotators(self) -> pd.DataFrame: ...
