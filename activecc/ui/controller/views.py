"""What everyone at one session looks at: the records, the groups and the history."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from activecc._arrays import Array, Matrix, blocks, dense
from activecc._text import printable
from activecc.describe.colours import colour
from activecc.describe.dependence import Dependence
from activecc.describe.descriptions import Describer, Description
from activecc.describe.records import Records
from activecc.describe.search import Search
from activecc.describe.weighting import UNWEIGHTED, Weighting
from activecc.features.dataset import Dataset
from activecc.io.tables import fold
from activecc.selection.question import Choice
from activecc.session import Session
from activecc.session.events import Step
from activecc.session.proposals import Proposal
from activecc.ui.controller.comparison import Comparer
from activecc.ui.controller.doubts import Doubts
from activecc.ui.controller.history import HistoryItem, read_history
from activecc.ui.controller.overview import Cluster, Overview, sample_rows, survey
from activecc.ui.controller.prompts import ChoicePrompt, Option
from activecc.ui.controller.undoing import taken_back

T = TypeVar("T")

MODES = ("pairs", "choices")
_MEMBERS = 3


class SessionViews:
    """Each view is worked out once for a state of the log.

    Not thread-safe, but for `records` and `search`.
    """

    question = "Do these belong in the same group?"
    modes: tuple[str, ...] = MODES

    def __init__(self, dataset: Dataset, session: Session) -> None:
        self.dataset, self.session = dataset, session
        self.records = Records(dataset)
        self.compare = Comparer(self.records, dataset)
        self.search = Search(self.records, dataset)
        self.describer = Describer(dataset)
        self.sample = sample_rows(len(dataset))
        self._views: dict[str, Any] = {}
        self._viewed_at = self.stamp

    @property
    def stamp(self) -> int:
        """Rises with everything that anyone does."""
        return len(self.session.events)

    def _view(self, name: str, make: Callable[[], T]) -> T:
        if self._viewed_at != self.stamp:
            self._views, self._viewed_at = {}, self.stamp
        if name not in self._views:
            self._views[name] = make()
        return self._views[name]

    @property
    def names(self) -> dict[int, str]:
        return self._view("names", lambda: self.session.names)

    @property
    def is_counted(self) -> bool:
        """Whether a question may wait for what takes the clusters, such as the pruned answers."""
        return True

    def weighting(self) -> Weighting:
        return self._view("weighting", self.session.weighting)

    def arrange(self) -> None:
        """Bring the order of the records' columns up to date. A spot check gets no such hint."""
        self.records.follow(UNWEIGHTED if self.session.spot_questions else self.weighting())

    @property
    def _X(self) -> Matrix:
        return self._view("X", lambda: self.weighting().applied(self.dataset.X))

    def dependence(self) -> Dependence | None:
        """None also where other records are shown than those that have the columns."""
        found, table = self._view("dependence", self.session.dependence), self.dataset.table
        return found if found and table.get(found.shares[0].column) else None

    def overview(self, is_exact: bool = False) -> Overview:
        """With `is_exact` every row is counted, which takes longer on more data."""
        is_exact = is_exact or len(self.sample) == len(self.dataset)
        name = "census" if is_exact else "survey"
        return self._view(name, lambda: survey(self.session, self._X, self.sample, is_exact))

    def descriptions(self) -> dict[int, Description]:
        seen, names, weighting = self.overview(), self.names, self.weighting()
        return self._view(
            "descriptions", lambda: self.describer(seen.labels, names, seen.rows, weighting)
        )

    def digest(self, row: int) -> str:
        return self.records.digest(row)

    def colour(self, cluster: int) -> str:
        return colour(cluster)

    def suggestion(self, cluster: int) -> str:
        description = self.descriptions().get(cluster)
        return description.name if description else ""

    def title(self, cluster: int) -> str:
        name = self.names.get(cluster) or self.suggestion(cluster)
        return printable(name) or f"Group {cluster}"

    def caption(self, cluster: int) -> str:
        """A group among numbered options, where its own number would be taken for theirs."""
        description = self.descriptions().get(cluster)
        name = self.names.get(cluster) or (description and description.unnumbered(cluster))
        return printable(name or "Unnamed group")

    def examples(self, cluster: int, rows: Sequence[int], rivals: Sequence[int] = ()) -> list[str]:
        """A line for each of a group's rows, with what sets it apart from other groups' rows."""
        description = self.descriptions().get(cluster)
        traits = description.found if description else ()
        return [self.records.example(row, traits, rivals) for row in rows]

    def option_examples(self, prompt: ChoicePrompt, option: Option) -> list[str]:
        rivals = [row for other in prompt.options if other != option for row in other.members]
        return self.examples(option.cluster, option.members, rivals)

    def mention(self, cluster: int) -> str:
        """A group in a sentence."""
        name = self.names.get(cluster)
        return f"“{printable(name)}”" if name else f"group {cluster}"

    def taken_back(self, step: Step) -> str:
        return taken_back(step, self.records.name, self.names)

    def find_groups(self, text: str) -> list[Cluster]:
        """By name, number or suggested name, the best match first."""
        typed = fold(text.replace("_", " "))

        def rank(cluster: Cluster) -> int | None:
            name = fold(cluster.name.replace("_", " "))
            matches = (
                typed in (name, str(cluster.id), ""),
                name.startswith(typed),
                all(word in name for word in typed.split()),
                all(word in fold(self.suggestion(cluster.id)) for word in typed.split()),
            )
            return matches.index(True) if any(matches) else None

        ranks = ((rank(cluster), cluster.id, cluster) for cluster in self.overview().clusters)
        return [cluster for *_, cluster in sorted(r for r in ranks if r[0] is not None)]

    def with_groups(self, choice: Choice) -> ChoicePrompt:
        """The groups as they are now: they may have been named or merged since it was asked."""
        session, examples = self.session, [int(row) for row in choice.examples]
        typical = {cluster.id: cluster.typical for cluster in self.overview().clusters}
        options: dict[int, Option] = {}
        for example, cluster in zip(examples, session.labels(examples).tolist(), strict=True):
            others = (row for row in typical.get(cluster, ()) if row not in (example, choice.row))
            members = (example, *others)[:_MEMBERS]
            name = self.names.get(cluster, "")
            options.setdefault(cluster, Option(cluster, name, example, members))
        return ChoicePrompt(int(choice.row), tuple(options.values()))

    def rows_of(self, cluster: int) -> Array:
        return np.flatnonzero(self.session.labels() == cluster)

    def unnamed_group_of(self, row: int) -> Cluster | None:
        """The row's own group, if it has no name yet."""
        cluster = self.session.labels([row])[0]
        return next((c for c in self.overview().clusters if c.id == cluster and not c.name), None)

    def example_of(self, cluster: int, but: int) -> int | None:
        """A row that stands for the group: a sure one, and among those one that was answered."""
        rows = self.overview().rows[self.overview().labels == cluster]
        rows = rows[rows != but]
        is_answered = np.isin(rows, self.session.pruned.kept.pairs)
        sureness = self.session.confidence(rows).round(2)
        return int(rows[np.lexsort((is_answered, sureness))[-1]]) if len(rows) else None

    def ordered(self, rows: Array, by_doubt: bool) -> Array:
        """The least sure first, or else the surer half first, from its centre outward."""
        confidence = self.session.confidence()[rows]
        if by_doubt or not len(rows):
            return rows[np.argsort(confidence, kind="stable")]
        X = self._X
        centre = dense(X[rows[:: 1 + len(rows) // len(self.sample)]]).mean(axis=0)
        parts = (dense(X[rows[block]]) for block in blocks(len(rows), X.shape[1]))
        remoteness = np.concatenate([np.linalg.norm(part - centre, axis=1) for part in parts])
        return rows[np.lexsort((remoteness, confidence < np.median(confidence)))]

    def proposals(self) -> list[Proposal]:
        return self._view("proposals", self.session.proposals)

    def accuracy(self) -> str:
        """Empty until a spot check is over, since a running figure would sway the answers."""
        if self.session.spot_questions:
            return ""
        return str(self._view("accuracy", self.session.accuracy) or "")

    def doubts(self) -> Doubts:
        return self._view("doubts", lambda: Doubts(self.session))

    def history(self) -> list[HistoryItem]:
        return self._view("history", lambda: read_history(self.session))
