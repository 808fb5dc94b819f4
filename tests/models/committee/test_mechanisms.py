"""Each mechanism has data on which the model reaches a mark with it, and misses it without."""

from functools import cache

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.preprocessing import minmax_scale

from activecc import LabelOracle, Session, load_dataset
from activecc.experiments.quality import ABLATIONS
from activecc.models.committee import Constants

pytestmark = pytest.mark.slow


def spirals(seed):
    rng, y = np.random.default_rng(seed), np.arange(360) % 3
    radius = 9 * np.sqrt(rng.uniform(0.05, 1, 360))
    points = radius * np.exp(1j * (radius + y * 2 * np.pi / 3))
    return np.column_stack([points.real, points.imag]) + rng.normal(0, 0.12, (360, 2)), y


def core_in_a_cloud(seed):
    y = np.arange(240) % 2
    return np.random.default_rng(seed).normal(size=(240, 8)) * np.where(y, 1, 3)[:, None], y


def stripes_in_one_column(seed):
    rng, stripe = np.random.default_rng(seed), np.arange(300) % 4
    X = rng.random((300, 4))
    X[:, 0] = (stripe + 0.6 * rng.random(300)) / 4
    return X, stripe % 2


def embedding(seed):
    return make_blobs(400, 120, centers=30, cluster_std=14, random_state=seed)


def long_tail(seed):
    sizes = [80 // (1 + n) + 2 for n in range(30)]
    return make_blobs(sizes, 120, cluster_std=13, random_state=seed)


def close_twins(seed):
    X, y = make_blobs(300, 4, centers=8, cluster_std=0.6, random_state=seed)
    twin = np.arange(300) % 2
    X[:, 0] += 2.5 * twin
    return X, 2 * y + twin


def ionosphere(seed):
    X, y = load_dataset("ionosphere")
    order = np.random.default_rng(seed).permutation(len(y))
    return minmax_scale(X)[order], y[order]


def digits(seed):
    X, y = load_digits(return_X_y=True)
    rows = np.random.default_rng(seed).permutation(len(y))[:500]
    return X[rows], y[rows]


CASES = {  # the data, the answers, the share of wrong ones, and the mark
    "graph": (spirals, 30, 0, 0.6),
    "gaussians": (core_in_a_cloud, 25, 0, 0.8),
    "centroids": (embedding, 60, 0, 0.5),
    "calibration": (embedding, 60, 0, 0.52),
    "smoothing": (long_tail, 100, 0, 0.83),
    "founding": (close_twins, 50, 0, 0.92),
    "floor": (ionosphere, 20, 0, 0.5),
    "splits": (digits, 120, 0.1, 0.78),
    "informativeness": (close_twins, 50, 0, 0.92),
    "reach": (ionosphere, 12, 0, 0.52),
    "checks": (digits, 120, 0.1, 0.78),
}


@cache
def full_ari(make, budget, noise):
    return mean_ari(make, budget, noise)


def mean_ari(make, budget, noise, **arguments):
    found = []
    for seed in range(3):
        X, y = make(seed)
        oracle = LabelOracle(y, noise=noise, random_state=seed)
        found.append(
            ari(y, Session(X, random_state=seed, **arguments).run(oracle, budget).labels())
        )
    return np.mean(found)


@pytest.mark.parametrize("part", CASES)
def test_the_loop_needs(part):
    *case, mark = CASES[part]
    assert full_ari(*case) > mark > mean_ari(*case, **ABLATIONS[part])


def test_the_loop_needs_the_columns_expert_until_the_weights_are_learned():
    case, others = (stripes_in_one_column, 60, 0), ABLATIONS["columns"]["_constants"].experts
    with_it = mean_ari(*case, _constants=Constants(relevance=False))
    assert with_it > 0.7 > mean_ari(*case, _constants=Constants(relevance=False, experts=others))


def test_the_merge_bonus_settles_strays():
    def mean_clusters(**arguments):
        found = []
        for seed in range(3):
            X, y = make_blobs(400, 6, centers=25, cluster_std=3.2, random_state=seed)
            session = Session(X, random_state=seed, **arguments).run(LabelOracle(y), 200)
            found.append(len(set(session.labels())))
        return np.mean(found)

    assert mean_clusters() < 32 < mean_clusters(**ABLATIONS["lesson"])
