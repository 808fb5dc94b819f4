"""Is a group two? A calibrated prior from the shape of the data, plus the answers' evidence."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from activecc._arrays import Array
from activecc.models.committee.context import FitContext
from activecc.models.committee.inference import BINDING, Inference
from activecc.models.committee.linear_algebra import best_of_each, means, membership
from activecc.models.committee.merges import RATIO_FLOOR, USUAL_LOG_CUT, MergeCandidates
from activecc.models.committee.state import ModelState

_POWER_ITERATIONS = 3
_LLOYD_ITERATIONS = 2
_SIDE_ODDS = 4  # the log odds that a site at the centre of a half is of that half


class SplitCandidates:
    """Each group's two halves, by 2-means.

    Attributes
    ----------
    margin : how far each site is into the second half; negative in the first
    half : each site's half, counted 2 × group + side
    sizes : groups by halves
    remoteness : each site's squared distance from the centre of its half
    signals : those of the regression that gives the `prior`
    prior, odds : the log odds of no split, by the shape of the data and with the answers
    """

    def __init__(
        self,
        context: FitContext,
        state: ModelState,
        inference: Inference,
        placed: Array,
        merges: MergeCandidates,
    ) -> None:
        offsets, count, graph = merges.offsets, len(merges.sizes), context.geometry.graph
        centres = _first_centres(offsets, placed, count, _refused_within(inference, placed))
        for _ in range(_LLOYD_ITERATIONS):
            axes = centres[:, 1] - centres[:, 0]
            margin = _dot(offsets, axes[placed]) - _dot(axes, centres.mean(axis=1))[placed]
            self.half = 2 * placed + (margin > 0)
            centres = means(offsets, self.half, 2 * count).reshape(count, 2, -1)
        gap = _dot(axes, axes) + 1e-12
        self.margin = 2 * margin / gap[placed]
        self.sizes = np.bincount(self.half, minlength=2 * count).reshape(count, 2)
        self.remoteness = np.square(offsets - centres.reshape(2 * count, -1)[self.half]).sum(axis=1)

        origin, target = self.half[graph.row], self.half[graph.col]
        cut = np.bincount(origin // 2, graph.data * (origin ^ 1 == target), count)
        volume = np.bincount(origin, graph.data, 2 * count).reshape(count, 2).min(axis=1)
        self.signals = np.column_stack(
            [
                np.ones(count),
                np.log(gap / merges.spread + RATIO_FLOOR),
                np.log(cut / (2 * volume + 1e-9) + RATIO_FLOOR) - USUAL_LOG_CUT,
            ]
        )
        self.prior = state.no_split.log_odds(self.signals)
        self.odds = self.prior + self.evidence(inference)

    def across(self, inference: Inference, pairs: Array) -> Array:
        """The chance that each of the answered `pairs` spans the halves of a group."""
        ends, sites = inference.ends[pairs].T, inference.sites
        # An exemplar with many answers must take one side for all of them.
        answers = np.bincount(inference.ends.ravel(), minlength=len(sites))
        side = expit(_SIDE_ODDS * self.margin[sites] * answers**2)[ends]
        parted = side[0] * (1 - side[1]) + side[1] * (1 - side[0])
        (g, h), (p, q) = (part[:, pairs, 0] for part in inference.posterior.likeliest)
        inside = (g == h) & (self.half[sites[ends]] // 2 == g).any(axis=0)
        return p * q * parted * inside

    def evidence_of(self, inference: Inference, pairs: Array) -> Array:
        """For each group, the log of how much likelier the answers on `pairs` are if it is one."""
        posterior, across = inference.posterior, self.across(inference, pairs)
        gain = posterior.gain(pairs, posterior.p_same[pairs] - across, across)
        return np.bincount(posterior.likeliest[0][0, pairs, 0], gain, len(self.sizes)).astype(float)

    def evidence(self, inference: Inference) -> Array:
        """The same from all answers. A binding "same" across the halves forbids the split."""
        evidence = self.evidence_of(inference, inference.weighed)
        tied = inference.ends[inference.bound & (inference.posterior.log_odds > 0)]
        halves = self.half[inference.sites[tied]]
        evidence[halves[np.not_equal(*halves.T)] // 2] = BINDING
        return evidence


def _refused_within(inference: Inference, placed: Array) -> Array:
    """The pairs of sites that were called different, and yet are in one group."""
    sites, groups = inference.sites[inference.ends], inference.groups[inference.ends]
    inside = (placed[sites] == groups[:, ::-1]).all(axis=1) & np.equal(*groups.T)
    return sites[inside & (inference.posterior.log_odds < 0)]


def _first_centres(offsets: Array, placed: Array, count: int, refused: Array) -> Array:
    """The ends of a `refused` pair within the group, or else the two sides of its longest axis."""
    members = membership(placed, count)
    margin = _dot(offsets, offsets[best_of_each(placed, _dot(offsets, offsets), count)][placed])
    for _ in range(_POWER_ITERATIONS):
        margin = _dot(offsets, (members @ (offsets * np.sign(margin)[:, None]))[placed])
    centres = means(offsets, 2 * placed + (margin > 0), 2 * count).reshape(count, 2, -1)
    centres[placed[refused[:, 0]]] = offsets[refused]
    return centres


def _dot(A: Array, B: Array) -> Array:
    return np.einsum("ij,ij->i", A, B)
