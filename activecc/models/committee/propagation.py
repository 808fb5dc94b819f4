"""Belief propagation over the answers, as the factors of a Potts model."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from activecc._arrays import Array
from activecc.models.committee.linear_algebra import membership, normalised, softmax

SUREST = 1 - 1e-6  # no chance of "same" is higher, or nearer to 0
_LEAST_MESSAGE = 1e-7
_UNDAMPED_SWEEPS = 3
_DAMPING = 0.3  # later sweeps keep this much of the last message, or cycles would oscillate


@dataclass(frozen=True)
class Posterior:
    """Beliefs in each group and, as the last state, in none of them.

    Attributes
    ----------
    ends, log_odds : each answered pair's exemplars, and what its votes say for "same"
    beliefs : each exemplar's marginal
    log_messages : the sum for each exemplar, which is what the answers alone say of it
    cavities : for both ends of each pair, the marginal were nothing said of that pair
    """

    ends: Array
    log_odds: Array
    beliefs: Array
    log_messages: Array
    cavities: Array

    @cached_property
    def p_same(self) -> Array:
        """For each pair, were nothing said of it."""
        return chance_same(*self.cavities)

    @cached_property
    def likeliest(self) -> tuple[Array, Array]:
        """The two likeliest groups of each cavity marginal, and their chances."""
        left = self.cavities[..., :-1].copy()
        groups, chances = [], []
        for _ in range(2):
            groups.append(left.argmax(axis=-1)[..., None])
            chances.append(np.take_along_axis(left, groups[-1], axis=-1))
            np.put_along_axis(left, groups[-1], 0, axis=-1)
        return np.concatenate(groups, axis=-1), np.concatenate(chances, axis=-1)

    def gain(self, pairs: Array, without: Array, added: Array) -> Array:
        """The log of how much likelier the votes get, if `added` joins the chance of "same"."""
        said = expit(self.log_odds[pairs])
        before = (1 - said) + (2 * said - 1) * without.clip(0, 1)
        return np.log(((1 - said) + (2 * said - 1) * (without + added).clip(0, 1)) / before)

    def merge_evidence(self, pairs: Array) -> Array:
        """Groups by groups: that gain for the answers on `pairs`, were the two groups one."""
        count = self.beliefs.shape[1] - 1
        (g, h), (p, q) = (part[:, pairs] for part in self.likeliest)
        across = p[:, :, None] * q[:, None, :] * (g[:, :, None] != h[:, None, :])
        gain = self.gain(pairs[:, None, None], self.p_same[pairs, None, None], across)
        cells = (g[:, :, None] * count + h[:, None, :]).ravel()
        evidence = np.bincount(cells, gain.ravel(), count**2).reshape(count, count)
        return evidence + evidence.T


def propagate(
    log_prior: Array,
    start: Array,
    ends: Array,
    log_odds: Array,
    sweeps: int,
    likeness: Array | None = None,
) -> Posterior:
    """Pass messages along the pairs `ends`, from the beliefs `start`.

    Rows look the same if they are of one group, or else with their groups' `likeness`.
    """
    said = expit(log_odds)[:, None]
    gain, base = (2 * said - 1).astype(np.float32), (1 - said).astype(np.float32)
    inbox = membership(ends.T[::-1].ravel(), len(log_prior))
    messages = cavities = start[ends.T]
    for sweep in range(sweeps):
        fresh = gain * (cavities if likeness is None else cavities @ likeness)
        fresh += base
        np.maximum(fresh, np.minimum(base, base + gain).clip(_LEAST_MESSAGE), out=fresh)
        # Two rows of no known group need not be of one.
        fresh[..., -1] = (base + gain * cavities[..., -1:] / 2)[..., 0].clip(_LEAST_MESSAGE)
        is_damped = sweep >= _UNDAMPED_SWEEPS
        messages = (1 - _DAMPING) * fresh + _DAMPING * messages if is_damped else fresh
        log_messages = inbox @ np.log(messages).reshape(-1, log_prior.shape[1])
        beliefs = softmax(log_prior + log_messages)
        cavities = beliefs.take(ends.T, axis=0)
        normalised(np.divide(cavities, messages[::-1], out=cavities))
    return Posterior(ends, log_odds, beliefs, log_messages, cavities)


def chance_same(first: Array, second: Array) -> Array:
    """The chance that rows with these beliefs belong together."""
    together = np.einsum("ij,ij->i", first, second) - first[:, -1] * second[:, -1] / 2
    return together.astype(float).clip(1 - SUREST, SUREST)
