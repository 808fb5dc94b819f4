"""The constants of the model's mechanisms. Those of a single formula stand beside it."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """One default serves all data. docs/method.md says where each enters; ablations change them."""

    # The working set
    whole: int = 4_000  # data of up to so many rows is its own working set
    sampled: int = 2_700  # of larger data: random rows,
    outlying: int = 300  # and the most remote ones
    coordinates: int = 100  # wider data is taken for an embedding, and reduced to so many axes

    # The columns
    relevance: bool = True  # whether the answers weigh them
    coherent: bool = True  # and whether coherence is evidence for a weighting

    # The geometry and the start
    neighbours: int = 10
    leak: float = 0.01  # the δ of the graph kernel (L + δI)⁻²
    smoothing: int = 3  # steps of the random walk
    fewest_groups: int = 6

    # The committee
    experts: tuple[str, ...] = ("graph", "columns", "centroids", "gaussians")
    nugget: float = 0.02  # the Gaussian processes' noise variance
    sharpness: float = 0.7  # log odds for a standard deviation of their mean, over log(3 × groups)
    shrinkage: float = 0.1  # the share of the mean variance that is added before whitening
    relearn: float = 1.3  # the growth of the answers at which the metrics are learned anew
    learning_rate: float = 0.25  # how fast an expert's loss costs it weight

    # The calibrated chances: each regression's weights before any answer
    membership: tuple[float, ...] = (0.3, 0.6, -1.5)
    merge: tuple[float, ...] = (0.2, -0.45, -0.25, 0.25, -0.3, 0.33, -0.35, 0.2)
    no_split: tuple[float, ...] = (1.0, -1.0, 0.5)
    prior_precision: float = 5.0  # of the prior on those weights
    new_group: float = 0.3  # the chance, at first, that a misplaced row is of no known group

    # The answers
    sweeps: int = 3  # of belief propagation

    # Regrouping
    decisive: float = 1.0  # the log odds, and the evidence, at which groups merge or split
    founding: float = 0.5  # a refused row founds a group unless another is this likely
    merge_bonus: float = 4.0  # the rows' worth of what the experts learn from a merge
    cluster_cost: float = 4.0  # the misplaced rows that one more cluster is as bad as
    shown: float = 0.7  # strays are joined down to this share of the expected number of groups

    # A set that the loop did not choose
    rounds: int = 12
    starts: int = 12
    pooled_rounds: int = 8  # the last ones, in which the answers weigh the experts
    pooled_nugget: float = 0.3  # the noise variance from then on: many exemplars are in doubt
    likeness: bool = True  # whether mistakes may go by the groups
    block_model: bool = True  # whether the choice of pairs counts as evidence
