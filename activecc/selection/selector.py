"""From a model and a strategy to the next questions."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, islice, product

import numpy as np

from activecc._arrays import Array, Pair
from activecc.constraints import ConstraintSet
from activecc.errors import InputError
from activecc.measures.dissimilarity import Dissimilarity
from activecc.measures.overlap import pair_coherence
from activecc.models.protocol import ByRow, Candidate, ComparesRecords, HasGeometry, Model
from activecc.selection.batches import Forest, spread
from activecc.selection.eligibility import Eligibility
from activecc.selection.question import Question
from activecc.selection.strategies import Candidates, RandomPairs, Strategy
from activecc.selection.view import Proposer, View

SHORTLIST = 32
WORTH_A_CHECK = 0.005  # the least informativeness at which a settled pair is asked
_COHERENCE_SAMPLE = 64  # the latest constraints of each type
_BATCH_CHOICE = 4  # a batch is picked from a shortlist so many times its size
_TRIES, _TRIES_EACH = 1_000, 200  # proposals that a batch looks at, and more for each question


class Selector:
    """Picks questions in one state of a session.

    `labels` gives a plug-in's clusters, if there is one.
    """

    def __init__(
        self,
        model: Model,
        strategy: Strategy | Proposer,
        view: View,
        eligible: Eligibility,
        labels: ByRow | None,
        checks: bool,
    ) -> None:
        self._model, self._strategy, self._view = model, strategy, view
        self._eligible, self._labels, self._checks = eligible, labels, checks

    def best(self, count: int) -> list[Question]:
        """The `count` best questions, each judged as if it were the next."""
        if not isinstance(self._strategy, Strategy):
            return self._proposed(self._strategy.propose(self._view), count)
        questions = self._scored(count)[0]
        return sorted(questions, key=lambda q: -q.score)[:count] or self._proposed([], count)

    def batch(self, count: int) -> list[Question]:
        """Up to `count` questions, of which no answers can settle another."""
        if count == 1:
            return self.best(1)
        forest, found = Forest(self._eligible.closure), []
        if isinstance(self._strategy, Strategy):
            questions, subjects = self._scored(_BATCH_CHOICE * count)
            order = spread(self._model, subjects, np.array([q.score for q in questions]))
            ranked = (questions[n] for n in order)
            found = list(islice((q for q in ranked if q.check or forest.admit(q.i, q.j)), count))
            proposals: Iterable[Pair] = []
        else:
            proposals = self._strategy.propose(self._view)
        return found + self._proposed(proposals, count - len(found), forest) or self.best(1)

    def describe(self, pairs: list[Pair]) -> list[Question]:
        """Questions on given pairs, with the model's scores."""
        rows = np.array(pairs).reshape(-1, 2)
        p_same = self._model.p_same(rows)
        informativeness = np.minimum(p_same, 1 - p_same)
        candidates = self._candidates(rows, p_same, informativeness, np.ones(len(rows)))
        return self._questions(candidates, np.zeros(len(rows)))

    def _proposed(
        self, proposals: Iterable[Pair], count: int, forest: Forest | None = None
    ) -> list[Question]:
        """The first open proposals, then random open pairs."""
        found: dict[Pair, None] = {}
        if count:
            tries = chain(proposals, RandomPairs().propose(self._view))
            for i, j in tries if forest is None else islice(tries, _TRIES + _TRIES_EACH * count):
                if i != j and self._view.is_open(i, j) and (forest is None or forest.admit(i, j)):
                    found[int(min(i, j)), int(max(i, j))] = None
                if len(found) == count:
                    break
        return self.describe(list(found)) if found else []

    def _scored(self, count: int) -> tuple[list[Question], Array]:
        """The shortlist, and the row in doubt of each question."""
        assert isinstance(self._strategy, Strategy)
        count = max(SHORTLIST, count)
        shortlist = sorted(
            self._model.candidates(count, self._eligible.is_usable, self._labels), key=_worth
        )
        # Of two candidates on one pair, the later and better stays.
        made = {frozenset(pair): (pair, c) for c in shortlist if (pair := self._first_pair(c))}
        if not made:
            return [], np.empty(0, np.intp)
        pairs = np.array([pair for pair, _ in made.values()])
        columns = np.array([(c.p_same, c.informativeness, c.reach) for _, c in made.values()]).T
        candidates = self._candidates(pairs, *columns)
        scores = np.asarray(self._strategy.score(candidates), dtype=float)
        if scores.shape != (len(made),) or np.isnan(scores).any():
            raise InputError(
                f"{type(self._strategy).__name__}.score must return one number, not NaN, "
                f"for each of the {len(made)} candidates."
            )
        return self._questions(candidates, scores), pairs[:, 0]

    def _first_pair(self, candidate: Candidate) -> Pair | None:
        may_check = self._checks and candidate.informativeness >= WORTH_A_CHECK
        is_allowed = self._eligible.is_new if may_check else self._eligible.is_open
        subjects, partners = candidate.subjects.tolist(), candidate.partners.tolist()
        for a, b in sorted(product(range(len(subjects)), range(len(partners))), key=sum):
            if is_allowed(subjects[a], partners[b]):
                return subjects[a], partners[b]
        return None

    def _candidates(
        self, pairs: Array, p_same: Array, informativeness: Array, reach: Array
    ) -> Candidates:
        view, (i, j) = self._view, np.sort(pairs, axis=1).T
        coherence = expected_coherence(self._model, view.constraints, pairs, p_same)
        return Candidates(
            i, j, p_same, informativeness, coherence, reach, view.X, view.constraints, view.rng
        )

    def _questions(self, c: Candidates, scores: Array) -> list[Question]:
        columns = (c.i, c.j, c.informativeness, c.coherence, c.reach, c.p_same, scores)
        checks = map(self._eligible.is_settled, c.i.tolist(), c.j.tolist())
        return list(map(Question, *(column.tolist() for column in columns), checks))


def _worth(candidate: Candidate) -> float:
    return candidate.informativeness * candidate.reach


def expected_coherence(model: Model, held: ConstraintSet, pairs: Array, p_same: Array) -> Array:
    """p × the graded coherence as a must-link, plus (1 − p) × that as a cannot-link."""
    ml, cl = (held.pairs[mask][-_COHERENCE_SAMPLE:] for mask in (held.must_link, ~held.must_link))
    if isinstance(model, ComparesRecords):  # few pairs overlap at all, so the worst one counts
        with_cl, with_ml = (model.overlaps(pairs, some).max(axis=1, initial=0) for some in (cl, ml))
        return 1 - p_same * with_cl - (1 - p_same) * with_ml
    if not isinstance(model, HasGeometry):
        return np.ones(len(pairs))
    rows, places = np.unique(np.vstack([pairs, ml, cl]), return_inverse=True)
    distance = Dissimilarity(model.embedded(rows))
    pairs, ml, cl = np.split(places.reshape(-1, 2), [len(pairs), len(pairs) + len(ml)])
    as_ml = pair_coherence(distance, pairs, cl, "graded").mean(axis=1) if len(cl) else 1.0
    as_cl = pair_coherence(distance, ml, pairs, "graded").mean(axis=0) if len(ml) else 1.0
    return p_same * as_ml + (1 - p_same) * as_cl
