"""A person's moves, merges and names, and what they are told of each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from activecc._arrays import Array, Pair
from activecc._text import count, listing, printable
from activecc.session.events import Move
from activecc.ui.controller.core import ControllerCore
from activecc.ui.controller.prompts import ProposalPrompt


class GroupShaping(ControllerCore):
    def name_cluster(self, cluster: int, name: str) -> str:
        stamp = self.views.stamp
        self.session.name_cluster(cluster, name, self.annotator)
        told = "The name is saved." if name.strip() else "The name is removed."
        return told if stamp == self.views.stamp else self._done(told)

    def place(self, rows: ArrayLike, cluster: int | str) -> str:
        """Move rows to the group with this id or name. A new name founds a group."""
        before = self.session.labels()
        told = self._moved(rows, self.session.place(rows, cluster, self.annotator))
        return self._followed(told, before)

    def separate(self, rows: ArrayLike, stay: ArrayLike | None = None) -> str:
        """Make a group of just these rows. Those that must `stay` behind do so for good."""
        told = self._moved(rows, self.session.separate(rows, self.annotator, stay=stay))
        if kept := self._last_move().staying:
            told += f" {count(len(kept), 'other row')} will stay behind for good."
        return self._done(told)

    def merge(self, a: int, b: int) -> str:
        names = self.session.names
        return self._done(_merged((a, b), self.session.merge(a, b, self.annotator), names))

    def take_out(self, rows: Sequence[int]) -> str:
        """These rows are a thing of their own. Nothing is said of the rest but that."""
        self.session.separate(rows, self.annotator, stay=[])
        what = (
            f"{len(rows):,} rows out of their" if rows[1:] else f"{self.name(rows[0])} out of its"
        )
        return self._done(f"Took {what} group.")

    def join(self, rows: Pair) -> str:
        """Merge the clusters of two rows."""
        a, b = self.session.labels(rows).tolist()
        self.session.merge(a, b, self.annotator)
        return self._done(f"Joined {self._both(rows)}.")

    def keep_together(self, row: int) -> str:
        """The row's cluster is right as it is."""
        rows = self.views.rows_of(cluster := int(self.session.labels([row])[0]))
        self.session.place(rows, cluster, self.annotator)
        return self._done(f"Confirmed that these {count(len(rows), 'row')} are one thing.")

    def refine(self, cluster: int) -> str:
        """Begin to sort a group into sub-groups, unless someone has."""
        self.session.refine(cluster, self.annotator)
        return self._done()

    def decide(self, prompt: ProposalPrompt, accepts: bool | None) -> str:
        """Accept a proposal, decline it, or with None leave it for another run."""
        if accepts is None:
            return self._put_off(prompt, "That will not be proposed again until the next run.")
        proposal, names = prompt.proposal, self.session.names
        first, second = map(self.views.mention, proposal.clusters)
        (self.session.accept if accepts else self.session.decline)(proposal, self.annotator)
        now = int(self.session.labels(proposal.rows[:1])[0])
        if proposal.kind == "merge":
            told = f"Kept {first} and {second} apart."
            if accepts and self.session.finds_duplicates:  # whose clusters' numbers nobody sees
                told = f"Joined {first} and {second}."
            elif accepts:
                told = _merged(proposal.clusters, now, names)
        elif accepts:
            told = f"Split {count(len(proposal.rows), 'row')} off {first}, as {second}."
        else:
            told = f"Kept {first} whole."
        return self._replied(prompt, self._done(told))

    def _moved(self, rows: ArrayLike, cluster: int) -> str:
        return f"Moved {count(len(np.unique(rows)), 'row')} to {self.views.mention(cluster)}."

    def _last_move(self) -> Move:
        move = self.session.events[-1]
        assert isinstance(move, Move)
        return move

    def _followed(self, told: str, before: Array) -> str:
        """End an action that was a move. `before` are the labels that it started from."""
        if followers := self._last_move().followers:
            left = [self.views.mention(c) for c in np.unique(before[list(followers)]).tolist()]
            told += f" {count(len(followers), 'similar row')} followed from {listing(left)}."
        told, self.followers = self._done(told), followers
        return told


def _merged(both: Pair, kept: int, names: Mapping[int, str]) -> str:
    """`names` are those before the merge."""
    a, b = (f"“{printable(names[c])}”" if c in names else f"group {c}" for c in both)
    told = f"Merged {a} and {b} into group {kept}."
    if kept not in names:
        return f"{told} It keeps the larger one's number."
    whose = "the larger one's" if all(cluster in names for cluster in both) else "the"
    return f"{told} It keeps {whose} name, “{printable(names[kept])}”."
