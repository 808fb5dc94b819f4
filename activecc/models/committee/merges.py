"""Are two groups one? A calibrated prior from the shape of the data, plus the answers' evidence."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array
from activecc.models.committee.context import FitContext
from activecc.models.committee.inference import Inference
from activecc.models.committee.linear_algebra import means, normalised, squared_distances
from activecc.models.committee.state import NEW_TOPIC, ModelState

# A ratio is a signal by its log, above a floor, and less its usual value.
RATIO_FLOOR = 0.01
USUAL_LOG_CUT = -3  # of the share of a group's edges that cross to another
_USUAL_LOG_GAP = 0.7  # of the squared distance between two centres, over the spread in groups
_KERNEL_FLOOR = 1e-4
_STRAY_AS_RIVAL = 0.1  # a group of one row is likely a part of another itself


class MergeCandidates:
    """Each group with each larger one, as `allowed` marks them. Arrays are groups by groups.

    Attributes
    ----------
    sizes : each group's number of sites
    offsets, spread : each site from its group's centre, and their mean square
    started_together : the chance that a site of each was in one cluster before any answer
    signals : those of the regression that gives the `prior`
    prior, odds : the log odds of a merge, by the shape of the data and with the answers
    is_wanted : the merges of a person's groups that the model would make of its own
    """

    def __init__(
        self, context: FitContext, state: ModelState, inference: Inference, placed: Array
    ) -> None:
        geometry, count = context.geometry, len(inference.anchors)
        self.sizes = sizes = np.bincount(placed, minlength=count).clip(1)
        first = state.started if len(state.started) else context.first_labels
        # However large a new topic is, the question is whether it is part of an old group.
        is_topic = 2 * np.bincount(placed, first == NEW_TOPIC, count) > sizes
        by_size = (sizes - len(placed) * is_topic) * count - np.arange(count)
        self.allowed = by_size[:, None] < by_size

        centres = means(geometry.smoothed, placed, count)
        self.offsets = geometry.smoothed - centres[placed]
        self.spread = float(np.einsum("ij,ij->", self.offsets, self.offsets)) / len(placed) + 1e-6
        graph, first = geometry.graph, first.astype(np.intp) - first.min()
        edges = np.bincount(placed[graph.row] * count + placed[graph.col], graph.data, count**2)
        width = first.max() + 1
        started = np.bincount(placed * width + first, minlength=count * width).reshape(count, -1)
        started = started / sizes[:, None]
        self.started_together = started @ started.T

        # How far each group is still a rival for the first one, after the answers.
        rivals = np.exp(inference.merge_evidence.clip(max=0))
        rivals *= np.where(sizes > 1, 1, _STRAY_AS_RIVAL)
        np.fill_diagonal(rivals, 0)
        nearer = _nearer_rivals(means(inference.vote.committee.mapped, placed, count), rivals)
        kernel = geometry.kernel[inference.anchor_sites].T.clip(0)
        drawn = means(kernel, placed, count).T ** 2 + 1e-9
        drawn = drawn / ((drawn * rivals).sum(axis=1, keepdims=True) + 1e-9)

        signals = (
            1.0,
            np.log1p(nearer),
            np.log1p(nearer).T,
            np.log(drawn + _KERNEL_FLOOR).clip(max=0),
            np.log(sizes / sizes.mean()),
            np.log(normalised(edges.reshape(count, count) + 1e-9) + RATIO_FLOOR) - USUAL_LOG_CUT,
            np.log(squared_distances(centres, centres) / self.spread + RATIO_FLOOR)
            - _USUAL_LOG_GAP,
            self.started_together,
        )
        self.signals = np.stack(np.broadcast_arrays(*signals), axis=-1, dtype=np.float32)
        self.prior = np.where(self.allowed, state.merge.log_odds(self.signals), -np.inf)
        self.odds = self.prior + inference.merge_evidence
        is_clear = np.minimum(self.odds, inference.merge_evidence) > context.constants.decisive
        self.is_wanted = is_clear & np.outer(inference.is_owned, inference.is_owned)


def _nearer_rivals(centres: Array, rivals: Array) -> Array:
    """How many of the first group's `rivals` are nearer to it than the second group is."""
    nearest = np.argsort(squared_distances(centres, centres), axis=1)
    in_order, nearer = np.take_along_axis(rivals, nearest, 1), np.empty_like(rivals)
    np.put_along_axis(nearer, nearest, np.cumsum(in_order, axis=1) - in_order, axis=1)
    return nearer.clip(0)
