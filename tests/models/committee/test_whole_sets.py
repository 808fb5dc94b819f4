"""Sets that the loop did not choose."""

import warnings

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.preprocessing import minmax_scale

from activecc import ActiveCCWarning, CommitteeClustering, ConstraintSet, LabelOracle, Session
from activecc.annotators.votes import Votes
from activecc.features.bundled import TRUTH_COLUMN, bundled_frame
from activecc.models.chance import warn_if_unrelated
from activecc.models.committee import CommitteeModel, Constants
from activecc.models.committee.block_model import BlockModel
from activecc.models.committee.likeness import estimate_likeness
from activecc.models.committee.pooling import fit_pool
from activecc.models.committee.propagation import propagate

pytestmark = pytest.mark.slow


def balanced_pairs(y, count, rng):
    """`count` pairs within classes, then as many across them."""
    pairs = np.unique(np.sort(rng.integers(len(y), size=(60 * count, 2))), axis=0)
    pairs = rng.permutation(pairs[np.not_equal(*pairs.T)])
    same = np.equal(*y[pairs].T)
    return np.r_[pairs[same][:count], pairs[~same][:count]]


@pytest.mark.parametrize("seed", range(3))
def test_known_labels_keep_two_classes_apart_that_the_shape_does_not(seed):
    frame = bundled_frame("ionosphere")
    y = frame.pop(TRUTH_COLUMN).to_numpy()
    X, rows = minmax_scale(frame), np.random.default_rng(seed).permutation(len(y))[:60]
    known = [label if row in rows else None for row, label in enumerate(y)]
    session = Session(X, labels=known, random_state=0)
    assert ari(y, session.labels()) > 0.5
    assert ari(y, session.run(LabelOracle(y), 5).labels()) > 0.5


def test_labels_of_some_classes_leave_the_others_their_groups():
    X, y = load_digits(return_X_y=True)
    X, y = X[:500], y[:500]
    known = ConstraintSet.from_labels([c if c < 3 and n < 100 else None for n, c in enumerate(y)])
    start = ari(y, CommitteeClustering(random_state=0).fit_predict(X))
    assert ari(y, CommitteeClustering(random_state=0).fit_predict(X, constraints=known)) > start


def test_where_pairs_crowd_tells_one_class_from_two():
    rng = np.random.default_rng(0)
    y, side = rng.integers(8, size=(2, 2_000)) % [[8], [2]]
    pairs = balanced_pairs(y, 200, rng)
    # Group 0 holds the classes 0 and 1 as its halves, and class 2 is cut into the groups 1 and 2.
    parts = np.where(y < 2, y, 2 * (y - ((y == 2) & (rng.random(len(y)) < 0.5))) + side)
    block_model = BlockModel(parts[pairs], 8)
    assert block_model.no_split_evidence[0] < -5 and block_model.no_split_evidence[3:].min() > 0
    assert block_model.merge_evidence[1, 2] > 5 and block_model.merge_evidence[3, 4:].max() < -5
    assert BlockModel((2 * y)[pairs], 8).merit > block_model.merit > 0

    at_random = BlockModel(parts[rng.integers(len(y), size=(400, 2))], 8)
    assert np.abs(at_random.merge_evidence).max() < 2


def test_false_must_links_do_not_merge_classes():
    X, y = load_digits(return_X_y=True)
    X, y, rng = X[:700], y[:700], np.random.default_rng(0)
    pairs = balanced_pairs(y, 60, rng)
    said = np.equal(*y[pairs].T) ^ (np.arange(len(pairs)) % 10 == 0)
    model = CommitteeClustering(random_state=0)
    labels = model.fit_predict(X, constraints=ConstraintSet.from_pairs(pairs, said))
    assert ari(y, labels) > ari(y, model.fit_predict(X))


def whole_set_ari(X, y, count, k, seed, **constants):
    """With a tenth of the constraints false."""
    pairs = balanced_pairs(y, count, np.random.default_rng(seed))
    said = np.equal(*y[pairs].T) ^ (np.arange(len(pairs)) % 10 == 0)
    model = CommitteeModel.start(X, n_clusters=k, seed=seed, constants=Constants(**constants))
    model = model.updated(Votes(ConstraintSet.from_pairs(pairs, said)), imported=True)
    return ari(y, model.partition(ConstraintSet()).place()[0])


def test_other_starts_find_classes_that_the_first_cuts_across():
    rng, stripe = np.random.default_rng(1), np.arange(300) % 4
    X = rng.random((300, 4))
    X[:, 0] = (stripe + 0.6 * rng.random(300)) / 4
    case = X, stripe % 2, 100, 2, 1
    # Learned column weights would find the stripes by themselves.
    with_them, without = (whole_set_ari(*case, starts=n, relevance=False) for n in (12, 0))
    assert with_them > 0.5 > without


@pytest.mark.slow
def test_the_block_model_finds_classes_by_where_the_pairs_lie():
    gains = []
    for seed in range(4):  # one run's ARI moves by several points with the processor's rounding
        case = *make_blobs(400, 120, centers=30, cluster_std=14, random_state=seed), 200, None, seed
        gains.append(whole_set_ari(*case) - whole_set_ari(*case, block_model=False))
    assert np.mean(gains) > 0.05


def random_pairs(n_rows, count, rng):
    pairs = rng.integers(n_rows, size=(count, 2))
    return pairs[np.not_equal(*pairs.T)]


def fitted(X, constraints, k, **constants):
    model = CommitteeModel.start(X, n_clusters=k, constants=Constants(starts=0, **constants))
    return model.updated(Votes(constraints), imported=True)


def labels_of(model):
    return model.partition(ConstraintSet()).place()[0]


def test_the_pool_goes_to_the_expert_that_foretells_the_answers():
    rng = np.random.default_rng(0)
    is_class = np.eye(3)[rng.integers(3, size=500)]
    # With this noise, twice the second expert's scores are the true log odds.
    scores = np.stack([rng.normal(size=(500, 3)), (is_class + rng.normal(size=(500, 3))) / 2])
    weights = fit_pool(scores, 5 * is_class)
    assert weights == pytest.approx([0, 2], abs=0.35)


@pytest.mark.slow
def test_the_answers_choose_the_experts_where_classes_overlap():
    gains = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        y, pairs = rng.integers(8, size=400), random_pairs(400, 900, rng)
        codes = np.unpackbits(np.uint8([3, 28, 96, 45, 82, 121, 54, 79])[:, None], axis=1)
        X = (codes[y] ^ (rng.random((400, 8)) < 0.15)).astype(float)
        case = X, ConstraintSet.from_pairs(pairs, np.equal(*y[pairs].T)), 8
        pooled, plain = (ari(y, labels_of(fitted(*case, pooled_rounds=n))) for n in (8, 0))
        gains.append(pooled - plain)
    assert np.mean(gains) > 0.01


def test_likeness_finds_confused_classes_and_a_mixed_bag():
    rng = np.random.default_rng(0)
    y, pairs = rng.integers(3, size=200), random_pairs(200, 4_000, rng)
    truth = np.array([[1, 0.4, 0], [0.4, 1, 0], [0, 0, 0.2]])
    said = (rng.random(len(pairs)) < truth[*y[pairs].T]) ^ (rng.random(len(pairs)) < 0.1)
    prior = np.column_stack([np.eye(3)[y], np.zeros(200)]) + 1e-9
    posterior = propagate(np.log(prior), prior, pairs, np.where(said, 1, -1) * np.log(9), 1)
    assert estimate_likeness(posterior)[:3, :3] == pytest.approx(truth, abs=0.08)


@pytest.fixture(scope="module")
def with_a_coin_tosser():
    """No two answers share a row, so none contradicts another."""
    X, y = make_blobs(240, 2, centers=[[0, 0], [6, 0], [0, 6]], random_state=0)
    rng = np.random.default_rng(0)
    pairs = rng.permutation(240).reshape(-1, 2)
    said = np.r_[np.equal(*y[pairs[:80]].T), rng.random(40) < 0.5]
    return X, y, ConstraintSet.from_pairs(pairs, said, annotators=["ana"] * 80 + ["coin"] * 40)


def test_a_coin_tosser_is_found_out_without_a_contradiction(with_a_coin_tosser):
    X, y, given = with_a_coin_tosser
    model = fitted(X, given, None)
    assert ari(y, labels_of(model)) > 0.95
    is_exemplar = np.isin(given.pairs, model.saved()["exemplars"])
    assert is_exemplar[:80].all() and is_exemplar[80:].mean() < 0.1


@pytest.mark.slow
def test_a_coin_tossers_answers_are_not_enforced(with_a_coin_tosser):
    X, y, given = with_a_coin_tosser
    assert ari(y, CommitteeClustering(random_state=0).fit_predict(X, constraints=given)) > 0.95
    assert ari(y, Session(X, constraints=given, random_state=0).labels()) > 0.95


def is_warned_of(X, y, count, rng):
    pairs = random_pairs(len(y), count, rng)
    votes = Votes(ConstraintSet.from_pairs(pairs, np.equal(*y[pairs].T)))
    with warnings.catch_warnings(record=True, action="always", category=ActiveCCWarning) as caught:
        warn_if_unrelated(CommitteeModel.start(X), votes)
    return bool(caught)


def test_true_constraints_on_faint_features_are_told_from_shuffled_ones():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=200)
    tables = rng.normal(size=(6, 200, 12)) + np.outer(y, np.arange(12) == 0)
    assert not any(is_warned_of(X, y, 350, rng) for X in tables)
    assert sum(is_warned_of(rng.permutation(X), y, 350, rng) for X in tables) >= 5


def test_must_links_within_one_class_are_not_warned_of(iris):
    pairs = random_pairs(50, 60, np.random.default_rng(0))
    with warnings.catch_warnings(action="error"):
        warn_if_unrelated(CommitteeModel.start(iris[0]), Votes(ConstraintSet(ml=pairs)))
