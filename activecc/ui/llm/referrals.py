"""The pairs that go from a language model to a person."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from activecc._arrays import Pair
from activecc.oracles.language_model import is_model
from activecc.session import Session

ABSTAINED = "The model could not tell."
# One wording for doubts and samples, so that it gives no hint of the answer.
CHECK = "A check on one of the model's answers."


@dataclass(frozen=True)
class Referral:
    """A pair for a person's second opinion, with what to tell them."""

    i: int
    j: int
    remark: str


def refer(session: Session, annotator: str, most: int) -> list[Referral]:
    """A random answer, a doubted answer and an abstention in turn, while there are any."""
    said = {(a.i, a.j): a.same for a in session.answers if a.annotator == annotator}
    seen, pruned = _seen_by_people(session), session.pruned
    said = {pair: same for pair, same in said.items() if pair not in seen}
    suspects = np.argsort(-pruned.suspicion, kind="stable")
    seems_wrong = pruned.is_dropped | (pruned.suspicion > 0.5)
    wrong = session.constraints[suspects[seems_wrong[suspects]]]
    doubted = [(c.i, c.j) for c in wrong if c.annotator == annotator and (c.i, c.j) in said]
    abstained = [pair for pair, same in said.items() if same is None]
    answered = [pair for pair, same in said.items() if same is not None]
    sampled = [answered[n] for n in np.random.default_rng(len(seen)).permutation(len(answered))]
    turns = chain.from_iterable(zip_longest(sampled[: -(-most // 3)], doubted, abstained))
    pairs = list(dict.fromkeys(pair for pair in turns if pair is not None))[:most]
    return [Referral(i, j, ABSTAINED if said[i, j] is None else CHECK) for i, j in pairs]


def waiting(referrals: Iterable[Referral], session: Session) -> list[Referral]:
    """The referrals that no person has answered."""
    seen = _seen_by_people(session)
    return [referral for referral in referrals if (referral.i, referral.j) not in seen]


def _seen_by_people(session: Session) -> set[Pair]:
    return {(a.i, a.j) for a in session.answers if a.confirmed or not is_model(a.annotator)}
