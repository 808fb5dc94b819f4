"""The chance that each constraint is wrong, from signals that never see its own answer."""

from __future__ import annotations

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from activecc._arrays import Array
from activecc.cluster.committee import kernels
from activecc.cluster.committee.learner import Learner
from activecc.cluster.committee.noise import chance_wrong, expected_rate
from activecc.constraints import ConstraintSet
from activecc.measures.local import local_coherence

# How far each signal is trusted before the set itself says: committee, regression, coherence, length.
PRIOR_WEIGHTS = np.array([0.5, 1.5, 0.2, 0.3])
PRIOR_SPREAD = np.array([0.3, 1.0, 0.3, 0.5])
_CHUNK = 1_000
_CYCLES = 2_000


def signals(learner: Learner, constraints: ConstraintSet) -> Array:
    """For each constraint, four scores that are the higher the likelier its rows belong together."""
    rows, ends = np.unique(constraints.pairs, return_inverse=True)
    ends, same = ends.reshape(-1, 2), constraints.must_link
    Z = learner.coordinates(rows)
    Z = Z @ kernels.local_metric(learner.experts.Z)
    Z /= kernels.typical_distance(Z)
    own = local_coherence(Z, ConstraintSet.from_pairs(ends, same))
    length = np.log(np.linalg.norm(Z[ends[:, 0]] - Z[ends[:, 1]], axis=1) + 0.05)
    return np.column_stack(
        [
            logit(learner.verdict.posterior.p_same),
            _pair_regression(Z, ends, same),
            logit(np.where(same, own, 1 - own).clip(0.05, 0.95)),
            -2 * (length - length.mean()),
        ]
    )


def _pair_regression(Z: Array, ends: Array, same: Array) -> Array:
    """Leave-one-out regression of ±1 with the kernel K(i,i′)K(j,j′) + K(i,j′)K(j,i′)."""
    found = np.empty(len(ends))
    order = np.random.default_rng(0).permutation(len(ends))
    for chunk in np.array_split(order, -(-len(ends) // _CHUNK)):
        points = Z[ends[chunk].T.ravel()].astype(float)
        near = np.exp(-kernels.distances(points, points)).reshape(2, len(chunk), 2, len(chunk))
        gram = near[0, :, 0] * near[1, :, 1] + near[0, :, 1] * near[1, :, 0]
        precision = kernels.inverse(gram + 0.2 * np.eye(len(chunk)))
        signs = np.where(same[chunk], 1.0, -1.0)
        found[chunk] = signs - precision @ signs / np.diag(precision)
    return found


def combine(scores: Array, same: Array) -> tuple[Array, float]:
    """Each constraint's support and the error rate, by logistic regression with label noise."""
    design = np.column_stack([scores, np.ones(len(scores))]) * np.where(same, 1, -1)[:, None]
    centre, spread = np.r_[PRIOR_WEIGHTS, 0], np.r_[PRIOR_SPREAD, 1]

    def loss(weights: Array, rate: float) -> tuple[float, Array]:
        support = expit(design @ weights)
        likelihood = rate + (1 - 2 * rate) * support
        slope = (1 - 2 * rate) * support * (1 - support) / likelihood
        strain = (weights - centre) / spread
        return strain @ strain / 2 - np.log(likelihood).sum(), strain / spread - slope @ design

    weights, rate = centre, 0.05
    for _ in range(6):
        weights = minimize(loss, weights, args=(rate,), jac=True, method="L-BFGS-B").x
        support = expit(design @ weights).clip(1e-6, 1 - 1e-6)
        rate = expected_rate(support)
    return support, rate


def suspect(learner: Learner, constraints: ConstraintSet, protected: Array) -> Array:
    support, rate = combine(signals(learner, constraints), constraints.must_link)
    weights = np.where(protected, np.inf, constraints.weights / np.median(constraints.weights))
    suspicion = chance_wrong(support, rate, weights)
    return _blame_cycles(constraints, suspicion)


def _blame_cycles(constraints: ConstraintSet, suspicion: Array) -> Array:
    """A conflict holds a wrong constraint for certain, so its members share that blame."""
    conflicts = constraints.conflicts(limit=_CYCLES)
    if not conflicts:
        return suspicion
    position = {(c.i, c.j, c.must_link): n for n, c in enumerate(constraints)}
    blamed = suspicion.copy()
    for conflict in conflicts:
        keys = [(conflict.cannot_link.i, conflict.cannot_link.j, False)]
        members = [position[key] for key in keys + [(*p, True) for p in conflict.must_links]]
        any_wrong = 1 - np.prod(1 - suspicion[members])
        blamed[members] = np.maximum(blamed[members], suspicion[members] / max(any_wrong, 1e-12))
    return blamed.clip(0, 1)
