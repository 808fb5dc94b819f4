"""What the choice of pairs in a whole set says, whatever their answers."""

from __future__ import annotations

import numpy as np

from activecc._arrays import Array


class BlockModel:
    """A degree-corrected block model (Karrer and Newman 2011) of where the pairs lie.

    A set with as many must-links as cannot-links has far more pairs within classes than chance
    would put there. Two parts of one class then share many pairs, and two classes few.
    `halves` holds both ends' halves, counted 2 × group + side.

    Attributes
    ----------
    merit : the log of how much likelier the pairs are with these groups than with one
    merge_evidence, no_split_evidence : the same for two groups being one, and for a group's halves
    """

    def __init__(self, halves: Array, count: int) -> None:
        found = np.bincount(halves @ [2 * count, 1], minlength=4 * count**2)
        found = found.reshape(count, 2, count, 2)
        found = found + found.transpose(2, 3, 0, 1)
        degrees = found.sum(axis=(2, 3))
        expected = np.multiply.outer(degrees, degrees) / max(1, found.sum())
        inside = np.array([np.einsum("gagb->", pairs) for pairs in (found, expected)]) / 2
        outside = len(halves) - inside
        across = (outside[0] + 1) / (outside[1] + 1)
        within = max(across, (inside[0] + 1) / (inside[1] + 1))
        self.merit = (within > across) * (inside[0] * np.log(within) + outside[0] * np.log(across))
        evidence = found * np.log(within / across) - expected * (within - across)
        self.merge_evidence = evidence.sum(axis=(1, 3))
        self.no_split_evidence = np.diag(evidence[:, 0, :, 1])
