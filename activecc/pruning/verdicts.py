"""One verdict for each pair that was voted on."""

from __future__ import annotations

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc.annotators.votes import Votes
from activecc.constraints.consistent import sift


def count_votes(votes: Votes) -> Array:
    """For each constraint, how many on its pair say "same", and how many "different"."""
    cells = 2 * votes.pair_of + ~votes.same
    return np.bincount(cells, minlength=2 * len(votes.pairs)).reshape(-1, 2)[votes.pair_of]


def verdicts(votes: Votes, suspicion: Array, kept: Array) -> pd.DataFrame:
    """A pair has the side that is kept, else the side that follows, else the likelier one."""
    by_fate = np.argsort(~kept, kind="stable")
    spokesman = by_fate[np.unique(votes.pair_of[by_fate], return_index=True)[1]]
    pairs, said = votes.constraints.pairs[spokesman], votes.same[spokesman]
    wrong, stands = suspicion[spokesman], kept[spokesman]
    same = said == (stands | (wrong < 0.5))
    same ^= ~sift(pairs, same, np.lexsort((-np.abs(wrong - 0.5), ~stands)))[0]
    counts = count_votes(votes)[spokesman]
    return pd.DataFrame(
        {
            "i": pairs[:, 0],
            "j": pairs[:, 1],
            "same": same,
            "said_same": counts[:, 0],
            "said_different": counts[:, 1],
            "probability_same": np.where(said, 1 - wrong, wrong),
        }
    )
