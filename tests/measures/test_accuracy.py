"""The intervals, on strata whose true rates are known."""

import numpy as np
import pytest

from activecc.measures.accuracy import REMOTE, Known, Stratum, allocate, estimate

SIZES = np.array([1_000, 2_500, 6_500, 1_100, 2_200, 6_700, 20_000, 20_000])
WITHIN = np.arange(8) < 3
FAIR = [0.5, 0.8, 0.95, 0.3, 0.1, 0.03, 0.01, 0.003]
SURE = [1, 1, 1, 0, 0, 0, 0, 0]


def strata(chances):
    return list(map(Stratum, WITHIN, SIZES, chances))


@pytest.mark.parametrize(
    ("chances", "rates", "count"),
    [
        pytest.param(FAIR, FAIR, 100, id="calibrated"),
        pytest.param(FAIR, FAIR, 6, id="few answers"),
        pytest.param(SURE, [0.3] * 3 + [0.2] * 5, 100, id="confidently wrong"),
        pytest.param([0.5] * 8, SURE, 100, id="right without knowing it"),
        pytest.param(FAIR, [0.9, 0.7, 0.5, 0, 0, 0.1, 0.2, 0.3], 400, id="in the wrong order"),
    ],
)
def test_intervals_hold_the_truth_whatever_the_model_believes(chances, rates, count):
    rng, matches = np.random.default_rng(0), SIZES * np.array(rates)
    truths = matches[WITHIN].sum() / np.array([SIZES[WITHIN].sum(), matches.sum()])
    asked = allocate(strata(chances), SIZES, count)
    assert asked.sum() == count
    held = [
        [one.low <= truth <= one.high for one, truth in zip(found, truths, strict=True)]
        for _ in range(40)
        for found in [estimate(strata(chances), asked, rng.binomial(asked, rates), Known())]
    ]
    assert np.mean(held, axis=0).min() >= 0.8


def test_many_answers_give_the_binomial_interval():
    precision, _ = estimate([Stratum(True, 10**9, 0.1)], np.array([400]), np.array([320]), Known())
    assert precision.estimate == pytest.approx(0.8, abs=0.005)
    assert precision.high - precision.low == pytest.approx(2 * 1.645 * 0.02, rel=0.1)


def test_answers_that_all_agree_leave_room_for_mistakes():
    asked = allocate(strata(SURE), SIZES, 30)
    for share in estimate(strata(SURE), asked, asked * WITHIN, Known()):
        assert 0.7 < share.low < 0.95 and share.high == 1


def test_no_stratum_is_asked_more_than_it_has():
    available = np.array([1, 2, 3, 0, 1, 1, 1, 50])
    assert (allocate(strata(FAIR), available, 100) == available).all()


def test_one_cluster_misses_no_pair_even_if_none_was_found():
    precision, recall = estimate([Stratum(True, 10, 0.9)], np.array([3]), np.array([0]), Known())
    assert (precision.low, recall.low) == (0, 1)


def test_remote_pairs_are_judged_by_the_near_ones():
    """No check finds a match among them, so they must not make every recall vague."""
    near = [Stratum(False, size, 0.02) for size in (100, 300, 1_000, 3_000)]
    strata = [Stratum(True, 1_000, 0.95), *near, Stratum(False, 5_000_000, REMOTE)]
    asked = allocate(strata, np.full(6, 100), 100)
    assert 0 < asked[-1] < 10
    clean, leaky = (
        estimate(strata, asked, (asked * [1, rate, rate, rate, rate, 0]).astype(int), Known())[1]
        for rate in (0, 0.3)
    )
    without = estimate(strata[:-1], asked[:-1], asked[:-1] * [1, 0, 0, 0, 0], Known())[1]
    assert clean.low == pytest.approx(without.low, abs=0.05)
    assert leaky.low < 1_000 / (1_000 + 0.3 * 4_400) < leaky.high < 0.7
