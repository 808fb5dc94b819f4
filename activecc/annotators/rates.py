"""How often each annotator errs (after Dawid and Skene 1979).

Rates are an array with a line for each of `votes.names`: how often they call different rows the
same, and how often they call the same rows different.
"""

from __future__ import annotations

from functools import cache
from numbers import Real

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from activecc._arrays import Array
from activecc.annotators.votes import CERTAIN, Votes
from activecc.errors import InputError

# The prior on an annotator's two rates.
CAREFUL = 0.8  # the chance that they make next to no mistakes
TYPICAL_ERROR = 0.08  # otherwise, the scale on which larger rates get rarer
_ALIKE = 20  # how strongly two equal rates are favoured
_SPAMMER = 1e-3  # the floor of that prior, so that any rates can be learned

_LEVELS = np.array([0.001, 0.02, 0.05, 0.1, 0.16, 0.24, 0.36, 0.5, 0.64, 0.8, 0.95])
# Each two rates that an annotator may have; the first is the careful one. Nobody lies on purpose.
_GRID = np.array([(a, b) for a in _LEVELS for b in _LEVELS if a + b <= 1])
_ODDS = np.linspace(-10, 10, 81)  # log odds are counted in these bins
_ROUNDS = 3
_GUESSING, _FAR_WORSE = 0.5, 0.3  # sums of the two rates; a coin's is 1


def estimate_rates(votes: Votes, left_out_odds: Array, stated: float | None = None) -> Array:
    """The rates, from each pair's log odds of "same" were nothing said of it; unless `stated`.

    Each annotator has a posterior over a grid of rates. Their prior is the sum of everyone else's
    posterior and a fixed one: that is what shrinks them toward the crowd.
    """
    count = len(votes.names)
    if stated is not None or not count:
        return stated_rates(stated or 0, count)
    posterior = np.tile(_prior(), (count, 1))
    for _ in range(_ROUNDS if count > 1 or len(votes.pairs) < len(votes) else 1):
        strengths = votes.strengths(posterior @ _GRID)
        by_others = (left_out_odds + np.bincount(votes.pair_of, strengths))[
            votes.pair_of
        ] - strengths
        level = np.searchsorted((_ODDS[1:] + _ODDS[:-1]) / 2, by_others)
        cells = (2 * votes.annotator_of + votes.same) * len(_ODDS) + level
        counts = np.bincount(cells, ~votes.binding, 2 * count * len(_ODDS)).reshape(count, -1)
        prior = _prior() + (posterior.sum(axis=0) - posterior).clip(0)
        posterior = softmax(np.log(prior) + counts @ _log_likelihoods(), axis=1)
    return posterior @ _GRID


def stated_rates(error_rate: float, n_annotators: int) -> Array:
    return np.full((n_annotators, 2), max(error_rate, expit(-CERTAIN)))


def rates_left_open(votes: Votes) -> Array:
    """What a set without contradictions leaves open, by the checks that it has passed alone.

    A repeated "same" tests some three answers, and a "different" little but itself.
    """
    closure = votes.closure
    cycles = int(votes.same.sum()) - len(closure.group_of) + len(closure.members)
    passed = (2 * cycles + len(votes) - closure.n_needed()) * np.log1p(-_GRID.mean(axis=1))
    return np.tile(softmax(np.log(_prior()) + passed), (len(votes.names), 1)) @ _GRID


def is_heeded(rates: Array) -> Array:
    """All but the annotators who come near to guessing, where another does far better."""
    wrong = rates.sum(axis=1)
    return wrong <= max(_GUESSING, wrong.min(initial=1) + _FAR_WORSE)


def share_wrong(votes: Votes, rates: Array) -> float:
    """The mean of the two rates, over all statements. Before any, that of a newcomer."""
    return float((rates[votes.annotator_of] if len(votes) else _prior() @ _GRID).mean())


def rates_table(votes: Votes, rates: Array) -> pd.DataFrame:
    """The named annotators, the one whose answers say least first."""
    columns = {
        "answers": np.bincount(votes.annotator_of, minlength=len(votes.names)),
        "false_same": rates[:, 0],
        "false_different": rates[:, 1],
    }
    order = np.argsort(-rates.sum(axis=1), kind="stable")
    frame = pd.DataFrame(columns, pd.Index(votes.names, object, name="annotator")).iloc[order]
    return frame[frame.index.notna()]


@cache
def _prior() -> Array:
    """Careful, or else with small rates more often than large, and mostly with two alike."""
    widths = np.interp(_GRID, _LEVELS, np.gradient(_LEVELS))
    alike = 1 + _ALIKE * (_GRID[:, 0] == _GRID[:, 1]) * TYPICAL_ERROR / widths[:, 0]
    prior = widths.prod(axis=1) * alike * (np.exp(-_GRID.mean(axis=1) / TYPICAL_ERROR) + _SPAMMER)
    return np.r_[CAREFUL, (1 - CAREFUL) * prior[1:] / prior[1:].sum()]


@cache
def _log_likelihoods() -> Array:
    """Of "different", then of "same", at each of the odds and for each two rates."""
    p_same = expit(_ODDS)[:, None]
    says_same = p_same * (1 - _GRID[:, 1]) + (1 - p_same) * _GRID[:, 0]
    return np.log(np.vstack([1 - says_same, says_same]))


def check_error_rate(error_rate: object) -> float | None:
    if error_rate is None:
        return None
    if not isinstance(error_rate, Real) or not 0 <= float(error_rate) < 0.5:
        raise InputError(f"error_rate must be at least 0 and below 0.5, not {error_rate!r}.")
    return float(error_rate)
