"""Measuring the accuracy with random questions."""

from __future__ import annotations

import numpy as np

from activecc._arrays import check_count
from activecc._threads import single_threaded
from activecc.measures.accuracy import Known
from activecc.selection.question import Question
from activecc.selection.spot_check import draw
from activecc.session.accuracy import USUAL_SIZE, Accuracy, measure
from activecc.session.events import EndCheck, Group, SpotCheck
from activecc.session.methods.core import SessionCore

_NOTED_ROWS = 2_000  # whose clusters are stored, to tell later how much has changed


class Checking(SessionCore):
    def spot_check(self, n: int = USUAL_SIZE, annotator: str | None = None) -> list[Question]:
        """Up to `n` random pairs, whose answers give the `accuracy` of the clusters as they are.

        `tell` the answers in any order. Until they are in, `ask` and `ask_batch` give people these
        questions. An unfinished check of the same `n` is resumed.
        """
        n, annotator = check_count(n, "n"), self.known_as(annotator)
        if not self.spot_questions or self._log.standing.checks[-1].size != n:
            self._record(self._drawn(n, annotator))
        return self.spot_questions

    @property
    def spot_questions(self) -> list[Question]:
        """Those that the spot check still needs. They give no hint: `p_same` is always 0.5."""
        pairs = self._log.standing.unchecked()
        return [Question(i, j, 0.0, 0.0, 0.0, 0.5, 0.0, False) for i, j in pairs]

    def end_spot_check(self, annotator: str | None = None) -> None:
        """Give up the questions that are left, if any are. The answers so far still count."""
        if self.spot_questions:
            self._record(EndCheck(self.known_as(annotator)))

    def accuracy(self) -> Accuracy | None:
        """What the latest spot check has measured. None until a person has answered one."""
        return measure(self._state) if self._log.standing.checks else None

    @single_threaded()
    def _drawn(self, size: int, annotator: str | None) -> SpotCheck:
        state, rows, n_rows = self._state, self._engine.rows, self._n_rows
        rng = np.random.default_rng([self._engine.settings.seed, len(self._log.events)])
        labels, verdicts = state.placed[0], state.standing.verdicts()
        # Nobody is asked twice: the pairs that are answered already are counted in full.
        answered = np.array(list(verdicts), np.intp).reshape(-1, 2)
        is_askable = rows.are_askable(answered).all(axis=1)
        answered, said = answered[is_askable], np.array(list(verdicts.values()), float)[is_askable]
        within = np.equal(*labels[answered].T)
        counts = (said[within] == 1, said[within] == 0, said[~within] == 1)
        known = Known(*(int(some.sum()) for some in counts))
        strata, pairs = draw(state.model, state.placed, rows, answered, size, rng)
        noted = np.sort(rng.choice(n_rows, min(n_rows, _NOTED_ROWS), replace=False))
        ids = labels[noted]
        groups = tuple(Group(c, tuple(noted[ids == c].tolist())) for c in np.unique(ids).tolist())
        extent = n_rows, len(rows.askable), len(noted)
        return SpotCheck(size, tuple(pairs), tuple(strata), known, groups, *extent, annotator)
