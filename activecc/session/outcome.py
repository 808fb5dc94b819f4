"""From one path of the log to the answers that are kept and the clusters that are shown."""

from __future__ import annotations

import warnings
from functools import cached_property
from operator import is_
from typing import NamedTuple

import numpy as np

from activecc._arrays import Array, Pair
from activecc.annotators.rates import TYPICAL_ERROR
from activecc.cluster.committee import too_few_clusters
from activecc.constraints import ConstraintSet
from activecc.constraints.consistent import needs_more_than, without_conflicts
from activecc.errors import ActiveCCWarning
from activecc.models.protocol import ComparesRecords, Model, Partition
from activecc.pruning import PruneResult, judge
from activecc.session.answers import StandingAnswers
from activecc.session.checkpoint import Checkpoint
from activecc.session.engine import Engine
from activecc.session.event_log import Path, start_of
from activecc.session.events import Merge, Move, Shaping, is_import, is_silent
from activecc.session.plug_in import PlugInPartition
from activecc.session.shown import Shown, find_drains, find_offshoots


class Laid(NamedTuple):
    """The clusters after a path, on which further moves, merges and names can be laid."""

    path: Path
    shown: Shown

    def leads_to(self, path: Path) -> bool:
        is_start = len(self.path) <= len(path) and all(map(is_, self.path, path))
        return is_start and all(map(_is_laid_over, path[len(self.path) :]))


class Outcome:
    """Answers give the model, the model prunes them, and what is kept gives the partition.

    Moves, merges and names since the last answer change only the rows that they speak of.
    """

    def __init__(
        self, engine: Engine, path: Path, standing: StandingAnswers, laid: Laid | None = None
    ) -> None:
        self._engine, self.path, self.groups = engine, path, standing.groups
        tally = standing.tally
        self.stated, self.heard, self._heard_at = tally.stated, tally.heard, tally.heard_at
        self.laid = laid if laid is not None and laid.leads_to(path) else None

    @cached_property
    def model(self) -> Model:
        engine = self._engine
        model, k = engine.model(len(self.path)), engine.settings.n_clusters
        if k and not engine.warned_of_clusters:
            closure = self.heard.closure
            if not closure.conflicting and needs_more_than(
                k + max(0, self.groups.n_added), closure
            ):
                engine.warned_of_clusters = True
                message = too_few_clusters(k, len(model.partition(self.heard.constraints).ids))
                warnings.warn(message, ActiveCCWarning, stacklevel=2)
        return model

    @cached_property
    def _judged(self) -> PruneResult:
        return judge(self.model, self.heard, self._engine.settings.error_rate)

    @cached_property
    def is_bridging(self) -> Array:
        """Which of the heard answers are credible, but would make one of two people's groups."""
        trusted, keepers = ~self._judged.is_dropped, list(self.groups.keepers.values())
        if len(keepers) < 2:
            return np.zeros(len(trusted), bool)
        doubt = np.where(self.heard.binding, -1, self._judged.suspicion)
        return trusted & ~without_conflicts(self.heard.constraints, doubt, trusted, keepers)

    @cached_property
    def kept(self) -> ConstraintSet:
        """What the model's own partition satisfies."""
        if not self.is_bridging.any():
            return self._judged.kept
        return self.heard.constraints[~self._judged.is_dropped & ~self.is_bridging]

    @cached_property
    def own(self) -> Partition:
        return self.model.partition(self.kept)

    @cached_property
    def plug_in(self) -> PlugInPartition | None:
        if (clusterer := self._engine.clusterer) is None:
            return None
        return PlugInPartition(clusterer, self.kept, self._get_own, self.groups)

    def _get_own(self) -> Partition:
        return self.own

    @cached_property
    def offshoots(self) -> dict[int, int]:
        return find_offshoots(self.plug_in or self.own, self.groups, self._engine.sample)

    @cached_property
    def drains(self) -> dict[Pair, Array]:
        return find_drains(self.plug_in or self.own, self.groups)

    @cached_property
    def shown(self) -> Shown:
        path, start = self.path, len(self.path)
        while start and _is_laid_over(path[start - 1]):
            start -= 1
        if self.laid is None:
            self.laid = Laid(path[:start], self._model_view(start))
        shown = self.laid.shown
        for n in range(len(self.laid.path), len(path)):
            if isinstance(step := path[n], Shaping):
                shown = shown.after(step) or self._model_view(n + 1)
        self.laid = Laid(path, shown)
        steps = [step for step in path[start:] if isinstance(step, Move | Merge)]
        if steps and isinstance(self.model, ComparesRecords):
            shown = shown.judged_anew(steps, self.own)
        return shown.finished(self.groups, self.model)

    def _model_view(self, n_entries: int) -> Shown:
        if n_entries == len(self.path):
            return self.from_model()
        standing = self._engine.log.standing_after(n_entries)
        return Outcome(self._engine, self.path[:n_entries], standing).from_model()

    def from_model(self) -> Shown:
        """As the model has the clusters now, but for what people have decided."""
        shown = Shown(self.plug_in or self.own, self._engine.sample)
        if self.path and isinstance(last := self.path[-1], Checkpoint):
            shown = shown.with_rows(*last.shown())
        elif self.offshoots or self.drains:
            closure = self.kept.closure_graph
            shown = shown.holding(self.offshoots, closure).undrained(self.drains, closure)
        return shown.with_fixed(self.groups)

    @cached_property
    def pruned(self) -> PruneResult:
        """Of the stated answers. The shown clusters satisfy the kept ones, unless a plug-in's."""
        judged, stated, at = self._judged, self.stated, self._heard_at
        is_decided = self.groups.keepers or start_of(self.path)
        if stated is self.heard and not is_decided:
            return judged
        is_heard = at >= 0
        suspicion, kept = np.ones(len(at)), is_heard.copy()
        suspicion[is_heard] = judged.suspicion[at[is_heard]]
        kept[is_heard] = ~(judged.is_dropped | self.is_bridging)[at[is_heard]]
        if self.plug_in is None and len(stated):
            ends = self.shown.ids_of(stated.constraints.pairs.ravel()).reshape(-1, 2)
            kept &= np.equal(*ends.T) == stated.same
        bridging = np.flatnonzero(is_heard)[self.is_bridging[at[is_heard]]]
        kinds = dict.fromkeys(bridging.tolist(), "bridging")
        kinds |= dict.fromkeys(np.flatnonzero(~is_heard).tolist(), "overruled")
        known = dict(zip(self.heard.names, judged.rates, strict=True))
        rates = np.array([known.get(name, [TYPICAL_ERROR / 2] * 2) for name in stated.names])
        return PruneResult(stated, suspicion, kept, rates.reshape(-1, 2), self.model, kinds)


def _is_laid_over(entry: object) -> bool:
    return (isinstance(entry, Shaping) and not is_import(entry)) or is_silent(entry)
