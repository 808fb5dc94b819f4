"""What people decide holds through any steps, right or wrong, and through changes of the data."""

import itertools

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from activecc import Session
from activecc.session.events import Merge, Move, Name, Refine

PEOPLE = [None, "ana", "ben"]


class Team:
    """Each step checks what it promises. `names` is what only these steps may change."""

    def __init__(self, seed, path, n_rows=90, **settings):
        self.rng, self.path = np.random.default_rng(seed), path
        self.all, self.truth = make_blobs(
            2 * n_rows, 3, centers=5, cluster_std=2, random_state=seed
        )
        self.rows, self.numbers = np.arange(n_rows), itertools.count()
        self.session = Session(self.all[self.rows], path=path, random_state=seed, **settings)
        self.names = self.session.names

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def cluster(self):
        return int(self.pick(np.unique(self.session.labels())))

    def some_rows(self):
        among = (
            self.session.labels() == self.cluster() if self.rng.random() < 0.7 else self.rows >= 0
        )
        return self.rng.permutation(np.flatnonzero(among))[: self.pick([1, 1, 3, 12])]

    def answer(self, who):
        question = self.session.ask(who)
        i, j = (question.i, question.j) if question else self.rng.permutation(len(self.rows))[:2]
        is_right = self.rng.random() < 0.8
        same = (self.truth[self.rows[i]] == self.truth[self.rows[j]]) == is_right
        self.session.tell((i, j), self.pick([same] * 9 + [None]), who)

    def guess(self, who):
        self.session.tell(self.rng.permutation(len(self.rows))[:2], self.rng.random() < 0.6, who)

    def choose(self, who):
        if (choice := self.session.ask_choice(3, who)) and self.rng.random() < 0.7:
            self.session.choose(choice, self.pick([*choice.examples, None]), who)
        elif choice:
            before, name = self.session.labels(), f"chosen {next(self.numbers)}"
            self.moved(before, [choice.row], self.session.choose_name(choice, name, who), name)

    def correct(self, who):
        if said := [a for a in self.session.answers if a.same is not None and a.via != "move"]:
            answer = self.pick(said)
            self.pick(
                [
                    lambda: self.session.confirm(answer, who),
                    lambda: self.session.revise(answer, not answer.same, answer.annotator),
                    lambda: self.session.retract(answer, annotator=answer.annotator),
                ]
            )()

    def move(self, who):
        before, rows = self.session.labels(), self.some_rows()
        target = self.pick([self.cluster(), f"new {next(self.numbers)}"])
        cluster = self.session.place(rows, target, who)
        assert cluster not in before if isinstance(target, str) else cluster == target
        self.moved(before, rows, cluster, target if isinstance(target, str) else None)

    def separate(self, who):
        before, rows = self.session.labels(), self.some_rows()
        if (before == before[rows[0]]).sum() > len(rows):
            self.moved(before, rows, self.session.separate(rows, who), None)
            assert (self.session.labels() != before).sum() == len(rows)

    def moved(self, before, rows, cluster, name):
        after = self.session.labels()
        assert (after[rows] == cluster).all()
        assert (after[after != before] == cluster).all()
        assert np.isin(before[after != before], before[rows]).all()
        self.names = {c: own for c, own in self.names.items() if c in after}
        self.names |= {cluster: name} if name else {}

    def merge(self, who):
        before, (a, b) = self.session.labels(), (self.cluster(), self.cluster())
        if a != b:
            kept = self.session.merge(a, b, who)
            assert kept in (a, b)
            assert (self.session.labels() == np.where(np.isin(before, (a, b)), kept, before)).all()
            self.names.pop(a + b - kept, None)

    def name(self, who):
        before, cluster = self.session.labels(), self.cluster()
        name = self.pick([f"name {next(self.numbers)}"] * 4 + [""])
        self.session.name_cluster(cluster, name, who)
        assert (self.session.labels() == before).all()
        self.names = {c: own for c, own in (self.names | {cluster: name}).items() if own}

    def refine(self, who):
        before, cluster = self.session.labels(), self.cluster()
        if (before == cluster).sum() > 3:
            inner = self.session.refine(cluster, who)
            inner.tell((0, 1), self.rng.random() < 0.5, who)
            inner.place([2], f"sub {next(self.numbers)}", who)
            assert (self.session.labels() == before).all()
            assert (self.session.subclusters().ids[before == cluster] == inner.labels()).all()

    def decide(self, who):
        for proposal in self.session.proposals()[:1]:
            is_accepted = self.rng.random() < 0.5
            (self.session.accept if is_accepted else self.session.decline)(proposal, who)
            assert proposal not in self.session.proposals()
            ends = self.session.labels(proposal.rows)
            if proposal.kind == "merge":
                assert (ends[0] == ends[1]) == is_accepted
            else:
                assert len(set(ends)) == 1 and (proposal.clusters[1] == ends[0] or not is_accepted)
            self.names = {c: own for c, own in self.names.items() if c in self.session.labels()}

    def undo(self, who):
        if isinstance(self.session.undo(who), Move | Merge | Name | Refine):
            self.names = self.session.names

    def reopen(self, _):
        before = self.session.to_frame()
        self.session.close()
        self.session = Session(self.all[self.rows], path=self.path)
        assert self.session.to_frame().equals(before)

    def change_the_data(self, _):
        before, rows = self.session.labels(), self.rows
        self.session.close()
        others = self.rng.permutation(np.setdiff1d(np.arange(len(self.all)), rows))
        self.rows = self.rng.permutation(np.r_[self.rng.permutation(rows)[4:], others[:5]])
        self.session = Session(self.all[self.rows], path=self.path)
        _, then, now = np.intersect1d(rows, self.rows, return_indices=True)
        assert (self.session.labels()[now] == before[then]).all()
        kept = {c: name for c, name in self.names.items() if c in before[then]}
        assert kept.items() <= self.session.names.items()
        self.names = self.session.names

    def step(self):
        usual = [self.answer] * 5 + [self.guess, self.move, self.name, self.decide] * 2
        rare = [self.choose, self.correct, self.separate, self.merge, self.refine, self.undo]
        self.pick([*usual, *rare, self.reopen, self.change_the_data])(self.pick(PEOPLE))
        labels = self.session.labels()
        assert self.session.names == self.names and self.names.keys() <= set(labels.tolist())
        assert np.isfinite(self.session.confidence()).all()
        links = (a for a in self.session.answers if a.via == "move" and a.same)
        assert all(labels[a.i] == labels[a.j] for a in links)


@pytest.mark.filterwarnings("ignore::activecc.ActiveCCWarning")
@pytest.mark.parametrize(
    ("seed", "settings"),
    [(0, {}), (1, {"n_clusters": 4}), (2, {"n_clusters": 3, "clusterer": "pckmeans"})],
)
def test_moves_land_merges_are_whole_and_names_stay(tmp_path, seed, settings):
    team = Team(seed, tmp_path / "j.jsonl", **settings)
    for _ in range(60):
        team.step()
    team.reopen(None)
