"""The mean confidence is near the share of rows that are right, however large that is."""

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs
from sklearn.preprocessing import minmax_scale

from activecc import ConstraintSet, LabelOracle, Session, load_dataset
from activecc.experiments.quality import placed_right
from activecc.models.committee import Constants
from activecc.models.log_odds import shift_to_mean

pytestmark = pytest.mark.slow


def excess(session, y, rows=slice(None)):
    return session.confidence()[rows].mean() - placed_right(y, session.labels())[rows].mean()


def scaled(name):
    X, y = load_dataset(name)
    return minmax_scale(X), y


@pytest.mark.parametrize("name", ["glass", "wine"])
def test_after_ten_answers(name):
    X, y = scaled(name)
    assert abs(excess(Session(X, random_state=0).run(LabelOracle(y), 10), y)) < 0.15


def test_it_is_low_where_the_features_do_not_show_the_classes():
    rng = np.random.default_rng(0)
    X, y = rng.random((300, 4)), rng.integers(3, size=300)
    session = Session(X, random_state=0)
    means = [session.run(LabelOracle(y), 10).confidence().mean() for _ in range(5)]
    assert np.mean(means) < 0.65 and not session.advice().stop


def test_after_an_import():
    X, y = scaled("glass")
    pairs = np.random.default_rng(0).permutation(len(y))[:60].reshape(-1, 2)
    given = ConstraintSet.from_pairs(pairs, np.where(np.equal(*y[pairs].T), 1, -1))
    assert abs(excess(Session(X, constraints=given, random_state=0), y)) < 0.15


def test_rows_outside_the_working_set_are_as_sure_as_those_inside():
    X, y = make_blobs(1_200, n_features=40, centers=25, cluster_std=4, random_state=0)
    small = Constants(whole=400, sampled=380, outlying=20)
    session = Session(X, random_state=0, _constants=small).run(LabelOracle(y), 30)
    assert abs(excess(session, y)) < 0.1
    some = np.arange(0, 1_200, 7)
    assert session.confidence(some) == pytest.approx(session.confidence()[some], abs=1e-4)


def test_a_saved_model_is_no_surer_than_its_session():
    rng = np.random.default_rng(0)
    X, y = rng.random((500, 2)), rng.integers(3, size=500)
    session = Session(X[:300], random_state=0).run(LabelOracle(y[:300]), 15)
    placed = session.model().place(X[300:], threshold=0)
    assert (
        placed["confidence"] / placed["familiarity"]
    ).mean() < session.confidence().mean() + 0.05


def test_the_least_sure_rows_are_the_wrong_ones():
    X, y = (part[:500] for part in load_digits(return_X_y=True))
    session = Session(X, random_state=0).run(LabelOracle(y), 20)
    right = placed_right(y, session.labels())[np.argsort(session.confidence())]
    assert right[:100].mean() < right[-250:].mean() - 0.2


@pytest.mark.parametrize("mean", [0.0, 0.3, 1.0])
def test_any_mean_can_be_reached(mean):
    odds = np.array([-6.0, 0, 0, 6])
    chances = 1 / (1 + np.exp(-odds - shift_to_mean(odds, mean)))
    assert chances.mean() == pytest.approx(mean, abs=1e-5)


def test_a_tiny_table_that_the_answers_settle_is_sure():
    X, y = np.random.default_rng(0).random((6, 9)), np.arange(6) % 3
    assert Session(X, random_state=0).run(LabelOracle(y), 50).confidence().min() > 0.9
