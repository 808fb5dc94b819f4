"""Matching new records to the known things, or to none.

Each new record is compared in a small table of its own, with copies of the known rows that are most
like it. Rivals and neighbours then come from there, and what is rare from the known rows alone. So
no new record has a bearing on another.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sparse_dot_topn import sp_matmul_topn

from activecc._arrays import Array
from activecc._threads import single_threaded
from activecc.models.fields import Field, FieldTable, codes_frame
from activecc.models.linkage.contents import Contents
from activecc.models.linkage.incidental import incidental_columns
from activecc.models.linkage.prior import prior_of
from activecc.models.linkage.regression import Weights
from activecc.models.linkage.signals import Comparison
from activecc.models.linkage.terms import rarity, unit_rows

_CANDIDATES = 10  # known rows for each new one
# A search skips the terms of more rows than this, but never a record's few rarest.
_COMMON, _RAREST = 3_000, 10
_EXPECTED = 0.5  # the share of new records that is taken to be of known things
_TRIED = 500  # known rows with a duplicate, and as many without
_TRUST = 3.0  # what it adds to the log odds that two known rows are in one cluster, or are not


class Matches(NamedTuple):
    """For each new record the likeliest thing or −1, its chance, and that of any known thing."""

    labels: Array
    confidence: Array
    familiarity: Array


@dataclass(frozen=True)
class Matcher:
    """The known rows' `fields`, and the thing that each row is.

    The weights are learnt from these, so a saved matcher needs none, and outlasts the signals.
    """

    fields: tuple[Field, ...]
    labels: Array

    @cached_property
    def _incidental(self) -> Array:
        order = np.argsort(self.labels, kind="stable")
        matches = np.column_stack([order[:-1], order[1:]])[np.diff(self.labels[order]) == 0]
        return incidental_columns(Contents(self.fields), matches, len(self.labels))

    @cached_property
    def _weights(self) -> Weights:
        """Some known rows are tried as if they were new.

        A list without duplicates shows nothing of how a match looks. So no more rows without a
        duplicate teach than rows with one.
        """
        drawn = np.random.default_rng(0).permutation(len(self.labels))
        is_single = ~pd.Series(self.labels[drawn]).duplicated(keep=False).to_numpy()
        with_duplicate = drawn[~is_single][:_TRIED]
        tried = np.r_[with_duplicate, drawn[is_single][:_TRIED]]
        fields = tuple(replace(f, codes=np.r_[f.codes, f.codes[tried]]) for f in self.fields)
        rows, known = self._nearest(fields).T
        is_other = tried[rows] != known
        rows, known = rows[is_other], known[is_other]
        comparison, pairs = self._compared(fields, rows, known)
        teaches = np.flatnonzero(rows < 2 * len(with_duplicate))
        votes = np.where(self.labels[tried[rows]] == self.labels[known], _TRUST, -_TRUST)
        prior = prior_of(comparison, pairs, _EXPECTED)
        return prior.given(comparison.first[teaches].astype(float), votes[teaches])

    @single_threaded()
    def __call__(self, new: FieldTable) -> Matches:
        """`new` has the same fields, with values of its own."""
        fields = tuple(map(_followed_by, self.fields, new.fields))
        rows, known = self._nearest(fields).T
        odds = self._weights.odds(self._compared(fields, rows, known)[0].first[: len(rows)])
        # A copy of a known record is of that record's thing, unless it says too little to tell.
        is_copy = np.all([f.codes[len(self.labels) + rows] == f.codes[known] for f in fields], 0)
        is_copy &= odds > 0
        pairs = pd.DataFrame({"row": rows, "thing": self.labels[known], "odds": odds})
        pairs = pairs[is_copy | ~np.isin(rows, rows[is_copy])]
        things = pairs.groupby(["row", "thing"], as_index=False)["odds"].mean().round(3)
        best = things.loc[things.groupby("row")["odds"].idxmax()]
        # Only things that would be matched by themselves compete with the best.
        rivals = things.drop(best.index).query("odds > 0")
        at, chance = best["row"], np.exp(best["odds"])
        others = np.bincount(rivals["row"], np.exp(rivals["odds"]), len(new))[at]
        found = Matches(np.full(len(new), -1), *np.zeros((2, len(new)), np.float32))
        found.labels[at], found.familiarity[at] = best["thing"], expit(best["odds"])
        found.confidence[at] = chance / (1 + chance + others)
        return found

    def _nearest(self, fields: tuple[Field, ...]) -> Array:
        """Pairs of a new row, counted from the first of them, and a known row."""
        n_known = len(self.labels)
        contents = Contents(fields, n_known)
        terms = sparse.hstack([contents.trigrams, contents.words], "csr")
        vectors = unit_rows(terms, rarity(terms, n_known))
        holders = np.bincount(terms[:n_known].indices, minlength=terms.shape[1])
        sought = _telling(vectors[n_known:], holders)
        if not sought.nnz:
            return np.empty((0, 2), np.intp)
        # Of a thing's many copies one is enough, and more would crowd out its rivals.
        records = codes_frame(self.fields)
        known = np.flatnonzero(~records.assign(thing=self.labels).duplicated())
        top = sp_matmul_topn(sought, vectors[known].T.tocsr(), _CANDIDATES).tocoo()
        return np.unique(np.column_stack([top.row, known[top.col]]), axis=0)

    def _compared(
        self, fields: tuple[Field, ...], rows: Array, known: Array
    ) -> tuple[Comparison, Array]:
        """With its pairs: those that are asked for, and then those among each row's candidates."""
        n_known, copies = len(self.labels), len(fields[0].codes) + np.arange(len(rows))
        members = pd.DataFrame({"row": rows, "copy": copies})
        among = members.merge(members, on="row").query("copy_x < copy_y")[["copy_x", "copy_y"]]
        pairs = np.vstack([np.column_stack([n_known + rows, copies]), among])
        table = FieldTable(tuple(replace(f, codes=np.r_[f.codes, f.codes[known]]) for f in fields))
        return Comparison(table, Contents(table.fields, n_known), pairs, self._incidental), pairs


def _followed_by(known: Field, new: Field) -> Field:
    places, values = pd.factorize(np.concatenate([known.values, new.values]))
    codes = np.r_[known.codes, places[len(known.values) :][new.codes]]
    return replace(known, values=values, codes=codes)


def _telling(vectors: sparse.csr_matrix, holders: Array) -> sparse.csr_matrix:
    """The terms that are worth seeking, given how many known rows hold each."""
    vectors.data *= holders[vectors.indices] > 0
    vectors.eliminate_zeros()
    held = pd.Series(holders[vectors.indices])
    rank = held.groupby(vectors.tocoo().row).rank(method="min")
    vectors.data *= ((held <= _COMMON) | (rank <= _RAREST)).to_numpy()
    vectors.eliminate_zeros()
    return vectors
