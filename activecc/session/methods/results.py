"""The clusters, and those of new rows."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from activecc._arrays import Array, Pair, blocks, check_count
from activecc.describe.dependence import Dependence, find_dependence
from activecc.describe.weighting import UNWEIGHTED, Weighting
from activecc.errors import InputError
from activecc.models.fields import Evidence
from activecc.models.protocol import ComparesRecords, WeighsColumns
from activecc.selection.obvious import obvious_pairs
from activecc.session.advice import Advice, advise
from activecc.session.arguments import (
    as_pair,
    as_positions,
)
from activecc.session.methods.core import SessionCore

_PREDICTED_CELLS = 1 << 23
_FEWEST_TELLING = 10  # constraints


class Results(SessionCore):
    def labels(self, rows: ArrayLike | None = None) -> Array:
        """The cluster id of every row, or of some. Ids last as far as merges and splits allow."""
        return self._placed(rows)[0].copy()

    def confidence(self, rows: ArrayLike | None = None) -> Array:
        """The chance that each row is placed right."""
        return self._placed(rows)[1].copy()

    def _placed(self, rows: ArrayLike | None) -> tuple[Array, Array]:
        state = self._state
        placed = state.placed if rows is None else state.place(as_positions(rows, self._n_rows))
        self._checkpoints.glimpsed(state)
        return placed

    @property
    def finds_duplicates(self) -> bool:
        """Whether a cluster is the records of one thing, as with `duplicates=True`."""
        return isinstance(self._engine.first, ComparesRecords)

    def explain(self, i: int, j: int) -> list[Evidence]:
        """Why two records are thought to be duplicates or not: `Evidence` for each column."""
        if not isinstance(model := self._state.model, ComparesRecords):
            raise InputError("Only a session that finds duplicates compares records by column.")
        return model.explain(*as_pair((i, j), self._n_rows))

    def advice(self) -> Advice:
        """How much more answers would still change, and whether to stop."""
        state = self._state
        if not self.finds_duplicates:  # there it rests on no clusters
            self._checkpoints.glimpsed(state)
        return advise(state, exhausted=state.question(None, frozenset()) is None)

    def relevance(self) -> pd.Series:
        """How much the clusters depend on each column, as shares that sum to one.

        The shares are equal before the first answer, and where the columns are not weighed: in an
        embedding, in sparse rows, under any `metric` but the Euclidean, and with a `clusterer`.
        Images and distances have no columns.
        """
        names = pd.Index([part.column for part in self._data.parts], tupleize_cols=False)
        if (shares := self._state.column_shares) is None:
            names = names.unique()
            shares = np.full(len(names), 1 / max(1, len(names)))
        return pd.Series(shares, names, float, "relevance").groupby(level=0, sort=False).sum()

    def weighting(self) -> Weighting:
        """Internal: the columns' weights, for whatever describes rows or measures likeness."""
        model = self._state.model
        scales = model.scales if isinstance(model, WeighsColumns) else None
        if scales is None or not self._data.parts or (shares := self._state.column_shares) is None:
            return UNWEIGHTED
        return Weighting(self._data.parts, scales).without_idle(self._data.X, shares)

    def dependence(self) -> Dependence | None:
        """Internal: `relevance` in words, once there is something to say."""
        state, chosen = self._state, self.weighting().chosen
        # Early groups are the model's first guess, and columns without names may be an embedding.
        same = state.stated.must_link
        is_telling = len(same) >= _FEWEST_TELLING and same.any() and not same.all()
        if not (chosen or (is_telling and self._data.has_names)):
            return None
        if (shares := state.column_shares) is None or len(state.partition.ids) < 2:
            return None
        parts = self._data.parts
        return find_dependence(parts, shares, chosen) if parts else None

    def obvious_pairs(self, count: int) -> dict[Pair, bool]:
        """Up to `count` pairs that the features leave little doubt of, to test an annotator by."""
        return obvious_pairs(self._engine.first, check_count(count, "count"))

    def _predicted(self, X: Any) -> Array:
        state, X = self._state, self._data.features_of(X)
        ids = state.partition.ids
        parts = blocks(X.shape[0], len(ids), _PREDICTED_CELLS)
        labels = ids[
            np.concatenate([state.predict_proba(X[part]).argmax(axis=1) for part in parts])
        ]
        own, shown = state.own_rows(X)
        labels[own] = shown
        return labels

    def predict_proba(self, X: Any) -> Array:
        """Each new row's probability for each cluster, with the id as the column."""
        if self.finds_duplicates:
            raise InputError("Things are too many for that. model().place(rows) has confidences.")
        state, X = self._state, self._data.features_of(X)
        found, ids = state.predict_proba(X), state.partition.ids
        by_id = np.zeros((len(found), ids.max() + 1))
        by_id[:, ids] = found
        # The session knows more of its own rows than their features say.
        own, shown = state.own_rows(X)
        likeliest = by_id[own].argmax(axis=1)
        by_id[own, likeliest], by_id[own, shown] = by_id[own, shown], by_id[own, likeliest]
        return by_id
