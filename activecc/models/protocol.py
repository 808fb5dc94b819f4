"""All that selection, pruning and the session see of a model. Rows are the user's positions.

`Model` is required, and assumes neither a feature matrix nor few groups. For each event a session
calls `updated`; for a question, `candidates`; and for a result, `left_out_odds` to prune the
answers and then `partition`. The other protocols are optional.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import numpy as np

from activecc._arrays import Array, Pair
from activecc.annotators.votes import Votes
from activecc.constraints import ConstraintSet
from activecc.measures.dissimilarity import Dissimilarity
from activecc.models.fields import Evidence
from activecc.models.predictor import Predictor

SavedState = Mapping[str, Array]
ByRow = Callable[[Array], Array]  # from some rows to a value for each


@dataclass(frozen=True)
class Candidate:
    """A question: one of the rows `subjects` against one of the `partners`, each the best first.

    Attributes
    ----------
    informativeness : the chance that the answer changes the groups
    reach : the pairs of rows that the change would put right
    rivals : if the model offers choices, the groups that the subject may be of, the likeliest first
    """

    subjects: Array
    partners: Array
    p_same: float
    informativeness: float
    reach: float
    rivals: Array = field(default_factory=lambda: np.empty(0, np.intp))


@dataclass(frozen=True)
class Decisions:
    """The clusters that people have named or shaped.

    Attributes
    ----------
    extents : by id, some of each one's rows. The first is its keeper, which never leaves it
    placed : the rows that were put in them by hand
    reserved : those ids, and the ids that ended by a person's decision
    n_added : how many clusters people have added to a given number; negative after merges
    founded : the id of a cluster that has just been made of rows from others
    """

    extents: Mapping[int, Array]
    placed: Collection[int]
    reserved: Collection[int]
    n_added: int
    founded: int | None = None


@dataclass(frozen=True)
class Outline:
    """Enough of a model to go on from on other features: some `rows`, and a value for each.

    `ids` are the clusters that were shown, and `groups` the model's own, which may be finer.
    """

    rows: Array
    ids: Array
    groups: Array
    is_anchor: Array
    is_answered: Array


@dataclass(frozen=True)
class Layout:
    """For each of a table's columns, its first feature, and whether it starts with no weight."""

    starts: Array
    is_dormant: Array

    @classmethod
    def plain(cls, n_features: int) -> Layout:
        return cls(np.arange(n_features), np.zeros(n_features, bool))

    def by_feature(self, values: Array, n_features: int) -> Array:
        return values.repeat(np.diff(np.r_[self.starts, n_features]))


class Partition(Protocol):
    @property
    def ids(self) -> Array:
        """The clusters' ids, in rising order."""

    def place(self, rows: Array | None = None) -> tuple[Array, Array]:
        """The id and the confidence of some rows, or of all."""


class Model(Protocol):
    """A model at one state of the answers. It never changes: an update gives another."""

    def updated(self, votes: Votes, *, imported: bool = False) -> Model:
        """With these as all the answers: after one event, or after many `imported` at once."""

    def candidates(
        self, count: int, is_usable: ByRow, labels: ByRow | None = None
    ) -> list[Candidate]:
        """About `count` questions worth scoring, against its own clusters or those of `labels`."""

    def p_same(self, pairs: Array) -> Array:
        """The chance that each pair belongs together."""

    def left_out_odds(self) -> Array:
        """For each of the votes' pairs, the log odds of "same" were nothing said of that pair."""

    def partition(self, kept: ConstraintSet) -> Partition:
        """Clusters that satisfy the `kept` answers."""

    def saved(self) -> SavedState:
        """What `restored` needs beside the votes, in a few small arrays."""

    def restored(self, state: SavedState, votes: Votes) -> Model:
        """The model that had this state and these votes."""


@runtime_checkable
class HasGeometry(Protocol):
    """A model of rows that are points. Coherence, batches and plug-in clusterers use that."""

    @property
    def sample(self) -> Array:
        """A bounded number of rows that cover the data, sorted."""

    @property
    def distance(self) -> Dissimilarity:
        """The user's metric, under the weights that the columns have been given."""

    def embedded(self, rows: Array) -> Array:
        """A few Euclidean coordinates that keep that metric."""

    def whitened(self, rows: Array) -> Array:
        """The same, with neighbours differing alike in all directions."""

    def similarity(self, rows: Array) -> Array:
        """Between each two rows, a kernel along the neighbour graph, with a unit diagonal."""

    def overlap(self, rows: Array) -> Array:
        """For each two rows, the share of what is unknown of one that the other would tell."""


@runtime_checkable
class WeighsColumns(Protocol):
    """A model that learns from the answers which columns count."""

    def relevance(self, ids_of: ByRow) -> Array | None:
        """Each column's share in what sets those clusters apart. None if it has no columns."""

    @property
    def scales(self) -> Array | None:
        """What it multiplies each feature by, or None while they count as they are given."""


@runtime_checkable
class ComparesRecords(Protocol):
    """A model of duplicates, whose clusters are many and mostly single rows."""

    def explain(self, i: int, j: int) -> list[Evidence]:
        """Why two records are thought to match or not, column by column."""

    def neighbours(self) -> Array:
        """All the pairs of records that it has considered. It takes no others for a match."""

    def overlaps(self, first: Array, second: Array) -> Array:
        """For each two pairs, the chance that they lie between the same two things."""

    def clearest_matches(self) -> Array:
        """Some pairs of records that are not copies and leave little doubt, the clearest first."""

    def expected_gain(self, n_answers: int) -> float:
        """What so many more answers would put right, as a share of the pairs of duplicates."""


@runtime_checkable
class OffersChoices(Protocol):
    """A model with few enough groups to choose among. A cluster is one or more groups."""

    @property
    def anchors(self) -> Array:
        """The row that stands for each group."""

    def exemplars(self, is_usable: ByRow) -> list[Array]:
        """For each group a few rows, those that best stand for it first."""


@runtime_checkable
class Regroups(Protocol):
    """A model whose clusters can be set from outside. It never merges two of a person's."""

    def regrouped(self, votes: Votes, decisions: Decisions, moved: Mapping[int, Array]) -> Model:
        """With these decisions, and with some rows `moved` to the clusters of those ids."""

    def opinion(self, rows: Array) -> tuple[Array, Array]:
        """The rows' ids, and how sure it is of each if it has understood the data at all."""

    def wanted_merges(self) -> list[Pair]:
        """The ids of a person's clusters that the answers show to be one."""

    def lesser_half(self, rows: Array) -> Array:
        """Which of a cluster's rows would leave it, if it were two."""

    def outline(self, ids_of: ByRow) -> Outline:
        """Its groups, for `resumed`."""

    def resumed(self, votes: Votes, outline: Outline, ids_of: ByRow, n_added: int) -> Model:
        """Going on from an outline. `ids_of` gives the clusters shown then, or −1 if unknown."""

    def strangers(self, votes: Votes, is_new: Array) -> list[Array]:
        """Sets of new rows that are like each other and unlike the old, the most typical first.

        Likeness is that of the model which is `resumed` with these `votes`.
        """


@runtime_checkable
class Predicts(Protocol):
    """A partition that can place rows which the model has never seen."""

    def predictor(self, labels: ByRow | None = None) -> Predictor:
        """For its own clusters, or for those of `labels`."""
