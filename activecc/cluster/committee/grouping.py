"""The groups that the answers show, and the loop that fits them."""

from __future__ import annotations

from copy import copy

import numpy as np

from activecc._arrays import Array
from activecc.cluster.committee.beliefs import Answers, Posterior, softmax
from activecc.cluster.committee.experts import Experts
from activecc.cluster.committee.noise import Noise, chance_wrong, estimate_noise, log_likelihoods
from activecc.cluster.committee.twins import twin_log_odds
from activecc.constraints.consistent import needs_more_than, without_conflicts

FLOOR = 0.02  # the share of every vote that is spread evenly: no expert is ever sure
NEW_PRIOR = 0.5  # groups' worth of belief, before any answer, that the next row is of a new one
RIVAL = 0.6  # an unseen group, as a rival of the likeliest one, against an average known group
HINT = 0.05  # what is left of the belief in a new group once the given number is reached
BIRTH = 0.7
MERGE = 0.4  # log odds
SURPRISE = 0.7
SPLIT_COST = 2.0
MOST_ROUNDS = 25
SHAPE = 0.8
FADE = 15
POWERS = (1.0, 0.7, 0.5, 0.35, 0.2, 0.1)


class Grouping:
    """Every pool row's belief in each group, and in "none of them" as the last state.

    Attributes
    ----------
    pins : one row of each group, which belongs to it by definition
    prior : the experts' view of each row, without the row's own answers
    beliefs : the same with them
    twins : the log odds that two groups are one
    shape : the clusters that the grouping started from, which steady it while answers are few
    discovery : the chance that a row far from all answers is of a new group
    """

    posterior: Posterior
    twins: Array

    def __init__(
        self,
        experts: Experts,
        answers: Answers,
        pins: list[int],
        prior: Array,
        n_clusters: int | None,
        error_rate: float | None,
    ) -> None:
        self.experts, self.answers, self.pins = experts, answers, pins
        self.n_clusters, self._stated_rate = n_clusters, error_rate
        self.prior = self.beliefs = prior
        self.noise: Noise = estimate_noise(answers, None, error_rate)
        self.discovery = 1.0
        self.shape: Array | None = None

    @property
    def rows(self) -> Array:
        """The rows that the experts learn from."""
        return self.answers.rows if len(self.answers) else np.array(self.pins)

    @property
    def support(self) -> Array:
        """The chance that each answer is true, by the data and all other answers."""
        return self.answers.support(self.posterior.p_same)

    def attached(self) -> Array:
        """Which answered rows a "same" or a pin places, and not a process of elimination."""
        linked = self.answers.linked
        return (np.bincount(linked)[linked] > 1) | np.isin(self.answers.rows, self.pins)

    def tied(self) -> Array:
        """Which answered rows a chain of "same" ties to a pin."""
        linked = self.answers.linked
        return np.isin(linked, linked[np.isin(self.answers.rows, self.pins)])

    def pinned_prior(self) -> Array:
        prior = self.prior.copy()
        prior[self.pins] = np.eye(len(self.pins), prior.shape[1])
        return prior

    def infer(self, error_rate: float, sweeps: int = 4) -> Posterior:
        rows = self.answers.rows
        return self.answers.propagate(
            self.pinned_prior()[rows], self.beliefs[rows], error_rate, sweeps
        )

    def propagate(self, sweeps: int = 4) -> None:
        self.posterior = self.infer(self.noise.rate, sweeps)
        self.beliefs = self.pinned_prior()
        self.beliefs[self.answers.rows] = self.posterior.beliefs

    def consult(self, quick: bool, cold: bool) -> None:
        """Retrain the experts on the current beliefs, and take their vote as the prior."""
        rows, k = self.rows, len(self.pins)
        targets = self.beliefs[rows]
        vote = self.experts.vote(rows, np.ascontiguousarray(targets[:, :-1]), quick)
        if self.shape is not None:
            trust = SHAPE * k / (k + self.answers.same.sum())
            vote = (1 - trust) * vote + trust * self.shape[:, :-1]
        vote = self._calibrated(vote) if cold else (1 - FLOOR) * vote + FLOOR / k
        # As in Good and Turing's estimate, many small groups promise more unseen ones.
        members = targets[self.attached(), :-1] if len(self.answers) else targets[:, :-1]
        small = (np.maximum(members.sum(axis=0), 1) ** -2).sum()
        self.discovery = float(small + NEW_PRIOR) / (len(members) + 1 + NEW_PRIOR)
        new = self.discovery * self.experts.graph.variance()
        new += RIVAL * (1 - vote.max(axis=1) + FLOOR) / max(k - 1, 1) / (1 + len(rows) / (FADE * k))
        if self.n_clusters is not None and k >= self.n_clusters:
            new *= HINT
        new = np.clip(new, 1e-4, 0.9)[:, None]
        self.prior = np.hstack([vote * (1 - new), new]).astype(np.float32)

    def _calibrated(self, vote: Array) -> Array:
        """Flatten the vote as far as makes the answers likeliest: classes may overlap."""
        k, rows = vote.shape[1], self.answers.rows
        logs = np.log((1 - FLOOR) * vote + FLOOR / k)
        said = self.beliefs[rows, :-1] / self.prior[rows, :-1]
        free = ~np.isin(rows, self.pins)
        said, own = said[free], logs[rows[free]]
        fits = [
            np.log(np.einsum("ij,ij->i", softmax(p * own), said) + 1e-30).sum() + 2 * np.log(p)
            for p in POWERS
        ]
        return softmax(POWERS[int(np.argmax(fits))] * logs)

    def update(self, answers: Answers) -> None:
        """Take in answers that extend the present ones."""
        self.answers = answers
        if answers.contradictory and not self.noise.evident:
            self.noise = estimate_noise(answers, None, self._stated_rate)
        self.propagate()
        self.settle()
        if self.noise.evident and not answers.same[-1] and self.support[-1] < SURPRISE:
            self._try_split(answers.pairs[-1])

    def _try_split(self, refused: Array) -> None:
        """A doubted "different" may be the sign of two groups that a false "same" has joined."""
        free = [row for row in refused.tolist() if row not in self.pins]
        if not free or len(self.pins) >= (self.n_clusters or np.inf):
            return
        rival = copy(self)
        rival._open_group(min(free, key=lambda row: (self.answers.pairs == row).sum()))
        for _ in range(3):
            rival.consult(quick=False, cold=False)
            rival.propagate()
        if rival.fit() > self.fit() + SPLIT_COST:
            rival._weigh_twins()
            vars(self).update(vars(rival))

    def fit(self) -> float:
        """How well the groups predict each answer from the others, less a nat for each pin."""
        return float(log_likelihoods(self.support).max()) - max(
            len(self.pins), self.n_clusters or 0
        )

    def settle(
        self, least_rounds: int = 1, sweeps: int = 4, quick: bool = False, cold: bool = False
    ) -> None:
        """Alternate between the experts and the answers, opening and merging groups on the way."""
        for done in range(1, MOST_ROUNDS + 1):
            if (row := self._founder()) is not None:
                self._open_group(row)
            self.consult(quick, cold)
            self.propagate(sweeps)
            self._judge_noise(cold)
            self._weigh_twins()
            if done == MOST_ROUNDS:
                break
            if self._merge_twins(cold):
                self.propagate(sweeps)
            elif done >= least_rounds and ((row is None and not cold) or self._founder() is None):
                break
        self._elect_pins()

    def _judge_noise(self, cold: bool) -> None:
        # The loop asks where the model is weak, so its surprise there is no proof of a mistake.
        support = self.support if cold or self.noise.evident else None
        self.noise = estimate_noise(self.answers, support, self._stated_rate, self.noise.evident)

    def _weigh_twins(self) -> None:
        prior = self.prior[self.answers.rows]
        self.twins = twin_log_odds(self.answers, self.posterior, prior, self.noise.rate)
        if self.n_clusters is not None:
            self.twins += np.log(HINT) * (1 if len(self.pins) <= self.n_clusters else -1)

    def _founder(self) -> int | None:
        """An answered row that is of none of the groups."""
        answers = self.answers
        outside = np.maximum(self.posterior.beliefs[:, -1], self._outside_together())
        if outside.max(initial=0) <= BIRTH:
            return None
        full = self.n_clusters is not None and len(self.pins) >= self.n_clusters
        if full and not self._needs_more_than(len(self.pins)):
            return None
        return int(answers.rows[outside.argmax()])

    def _outside_together(self) -> Array:
        """The same by whole must-link groups: rows that are linked need only one new group."""
        answers, linked = self.answers, self.answers.linked
        if not len(answers):
            return np.empty(0)
        home = np.full(linked.max() + 1, -1)
        home[linked[np.isin(answers.rows, self.pins)]] = self.beliefs[
            answers.rows[np.isin(answers.rows, self.pins)]
        ].argmax(axis=1)
        scores = np.zeros((len(home), self.prior.shape[1]))
        np.add.at(scores, linked, np.log(self.prior[answers.rows] + 1e-30))
        scores /= np.bincount(linked)[:, None]
        apart = linked[answers.ends[~answers.same]]
        evidence = answers.log_odds(self.noise.deciding_rate)[~answers.same]
        for own, other in (apart.T, apart.T[::-1]):
            known = home[other] >= 0
            np.add.at(scores, (own[known], home[other][known]), evidence[known])
        return np.where(home < 0, softmax(scores)[:, -1], 0)[linked]

    def _needs_more_than(self, k: int) -> bool:
        answers, kept = self.answers, np.ones(len(self.answers), bool)
        if self.noise.evident:
            doubt = chance_wrong(self.support, self.noise.rate, answers.weights)
            kept = without_conflicts(answers.pairs, answers.same, doubt, doubt <= 0.5)
        return needs_more_than(k, answers.pairs[kept], answers.same[kept])

    def _open_group(self, row: int) -> None:
        self.pins = [*self.pins, row]
        self.beliefs = np.insert(self.beliefs, -1, 0, axis=1)
        self.prior = np.insert(self.prior, -1, self.prior[:, -1], axis=1)
        if self.shape is not None:
            self.shape = np.insert(self.shape, -1, 0, axis=1)
        self.beliefs[row] = np.eye(len(self.pins), len(self.pins) + 1)[-1]

    def _merge_twins(self, cold: bool) -> bool:
        """Merge likely twins. In the loop a "same" must join them: asking beats guessing."""
        k, answers = len(self.pins), self.answers
        surplus = k - self.n_clusters if cold and self.n_clusters else 0
        least = -np.inf if surplus > 0 else MERGE
        odds = np.where(np.tri(k, dtype=bool), -np.inf, self.twins)
        if not (odds > least).any():
            return False
        g, h = self.posterior.beliefs[:, :-1].argmax(axis=1)[answers.ends].T
        joined, parted = np.zeros((2, k, k), bool)
        joined[g[answers.same], h[answers.same]] = True
        firm = ~answers.same & self.tied()[answers.ends].all(axis=1)
        firm &= np.isinf(answers.weights) | (not self.noise.evident)
        if surplus > 0 and not self._needs_more_than(k - 1):
            firm[:] = False
        parted[g[firm], h[firm]] = True
        odds[parted | parted.T | ~(joined | joined.T | cold)] = -np.inf
        target = np.arange(k + 1)
        for _ in range(-(-surplus // 3) if surplus > 0 else k):
            if not odds.max() > least:
                break
            keep, drop = np.unravel_index(odds.argmax(), odds.shape)
            target[drop] = keep
            odds[[keep, drop]] = odds[:, [keep, drop]] = -np.inf
        stay, place = np.unique(target, return_inverse=True)
        if len(stay) > k:
            return False
        merge = np.eye(len(stay), dtype=np.float32)[place]
        self.beliefs, self.prior = self.beliefs @ merge, self.prior @ merge
        if self.shape is not None:
            self.shape = self.shape @ merge
        self.pins = [self.pins[group] for group in stay[:-1]]
        return True

    def _elect_pins(self) -> None:
        """Hand a group's pin to a member that clearly more answers vouch for."""
        answers, labels = self.answers, self.posterior.beliefs.argmax(axis=1)
        agrees = np.equal(*labels[answers.ends].T) == answers.same
        credit = np.where(agrees, 1, -2) * np.where(answers.same, 1, 0.2)
        backing = np.full(len(self.beliefs), -np.inf)
        backing[answers.rows] = np.bincount(answers.ends.ravel(), np.repeat(credit, 2))
        for group, pin in enumerate(self.pins):
            members = answers.rows[labels == group]
            if len(members):
                best = members[(backing[members] + np.log(self.prior[members, group])).argmax()]
                if backing[best] > backing[pin] + 1:
                    self.pins[group] = int(best)
