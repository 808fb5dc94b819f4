from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import multivariate_t
from sklearn.metrics import silhouette_score

from activecc.models.committee.calibration import Calibration
from activecc.models.committee.gaussian_process import GaussianProcess
from activecc.models.committee.gaussians import Gaussians
from activecc.models.committee.propagation import propagate
from activecc.models.committee.start import silhouette
from activecc.models.embedding import Embedding


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def kernel(rng):
    points = rng.random((220, 3))
    return np.exp(-cdist(points, points)).astype(np.float32)


@pytest.mark.parametrize("count", [37, 128, 200])
def test_the_process_matches_refitting_without_each_row(rng, kernel, count):
    sites, targets = rng.permutation(220)[:count], rng.random((count, 2), np.float32)
    process = GaussianProcess(kernel.__getitem__, 220, 0.02).trained_on(sites)
    mean, variance = process.predict(csr_array(targets))
    for site in range(0, 220, 3):
        others = sites[sites != site]
        gram = kernel[np.ix_(others, others)] + 0.02 * np.eye(len(others))
        weights = np.linalg.solve(gram, kernel[site, others])
        assert mean[site] == pytest.approx(weights @ targets[sites != site], abs=1e-3)
        assert variance[site] == pytest.approx(1 - weights @ kernel[site, others], abs=1e-3)


@pytest.mark.parametrize("count", [37, 128, 190, 200])
def test_the_process_does_not_depend_on_what_it_was_trained_on_before(rng, kernel, count):
    sites, targets = rng.permutation(220)[:count], rng.random((count, 2), np.float32)
    fresh, used = (GaussianProcess(kernel.__getitem__, 220, 0.02) for _ in range(2))
    longer = np.r_[sites, np.setdiff1d(np.arange(220), sites)]
    for earlier in (sites[:5], longer[::-1], np.r_[sites[:20], sites[30:]], sites[:70], longer):
        used.trained_on(earlier)
    found = [process.trained_on(sites).predict(csr_array(targets)) for process in (fresh, used)]
    assert all(map(np.array_equal, *found))


def test_the_gaussians_match_refitting_without_the_row(rng):
    placed = np.arange(40) % 2
    points = rng.normal(size=(40, 3)) * [1, 2, 1] + placed[:, None]
    pooled = np.mean([points[placed == g].var(axis=0) for g in (0, 1)])

    def density(group):
        members = points[1:][placed[1:] == group]
        offsets = members - members.mean(axis=0)
        shape = (offsets.T @ offsets + 1.9 * pooled * np.eye(3)) / (len(members) + 1.9)
        return multivariate_t(members.mean(axis=0), shape, df=20).logpdf(points[0])

    found = Gaussians(points).log_density(placed, 2)[0]
    assert found[0] - found[1] == pytest.approx(density(0) - density(1), abs=1e-3)


def test_propagation_is_exact_on_a_tree(rng):
    pairs, same = np.array([(0, 1), (1, 2), (1, 3)]), np.array([True, False, True])
    prior = np.pad(rng.dirichlet(np.ones(3), 4), ((0, 0), (0, 1))).astype(np.float32) + 1e-12
    exact = np.zeros((4, 4))
    for labels in map(np.array, product(range(3), repeat=4)):
        agrees = np.equal(*labels[pairs].T) == same
        chance = prior[range(4), labels].prod() * np.where(agrees, 0.9, 0.1).prod()
        exact[range(4), labels] += chance
    found = propagate(np.log(prior), prior, pairs, np.where(same, 1, -1) * np.log(9), 15).beliefs
    assert found == pytest.approx(exact / exact[0].sum(), abs=1e-4)


def test_a_calibration_learns_the_true_weights(rng):
    calibration = Calibration.at((0.0, 0.0), prior_precision=2)
    for signals in np.column_stack([np.ones(1_500), rng.normal(size=1_500)])[:, None]:
        outcome = rng.random(1) < 1 / (1 + np.exp(-signals @ [-1, 1.5]))
        chance = 1 / (1 + np.exp(-calibration.log_odds(signals)))
        calibration = calibration.learn(signals, chance, outcome.astype(float))
    assert calibration.weights == pytest.approx([-1, 1.5], abs=0.25)


def test_the_silhouette_is_scikit_learns(rng):
    points, labels = rng.random((30, 2)), np.r_[np.arange(29) % 3, 3]
    found = silhouette(squareform(pdist(points)), labels)
    assert found == pytest.approx(silhouette_score(points, labels))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock", "seuclidean"])
def test_coordinates_keep_the_metric(rng, metric):
    X = rng.normal(size=(60, 5)) * [1, 1, 2, 3, 9]
    embedding = Embedding.fit(X, np.arange(60), metric, 100, 0)
    Z = embedding.transform(X)
    assert np.corrcoef(pdist(Z), pdist(X, metric))[0, 1] > 0.97
    assert embedding.transform(X[:3] * 1.0) == pytest.approx(Z[:3], abs=1e-4)
