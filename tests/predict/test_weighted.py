"""A saved model of groups that depend on a few of the table's columns."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from activecc import load_model, open_session

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:.*a value that the labelled data lacks"),
]

RULES = {
    "plan": lambda orders: orders["plan"],
    "closed": lambda orders: orders["closed"].isna().astype(str),
    "amount": lambda orders: (orders["amount"] > 250).astype(str),
}


@pytest.fixture(scope="module")
def models(make_orders, tmp_path_factory):
    orders, found = make_orders(), {}
    for column, rule in RULES.items():
        session = open_session(orders, labels=rule(orders).where(orders.index < 80))
        assert session.weighting().chosen == [column]
        session.model().save(path := tmp_path_factory.mktemp("models") / column)
        found[column] = load_model(path)
        assert_array_equal(found[column].predict(orders), session.labels())
    return found


@pytest.mark.parametrize("column", RULES)
def test_new_rows_are_placed_whatever_the_other_columns_hold(models, make_orders, column):
    new, model = make_orders(seed=1), models[column]
    placed = model.place(new)
    assert (placed["cluster_name"] == RULES[column](new)).mean() > 0.88
    long_ago = new["closed"] - pd.Timedelta(days=9000)
    odd = new.assign(x0=1e9, x1=np.nan, region="Mars", closed=long_ago)
    pd.testing.assert_frame_equal(model.place(odd), placed, atol=1e-4)


@pytest.mark.parametrize("column", ["plan", "closed"])
def test_rows_that_sit_on_examples_are_sure(models, make_orders, column):
    assert models[column].place(make_orders(seed=1))["confidence"].min() > 0.9


@pytest.mark.parametrize(("column", "value"), [("plan", "gold"), ("amount", 5000)])
def test_an_odd_value_in_a_column_that_counts_is_refused(models, make_orders, column, value):
    assert_array_equal(models[column].predict(make_orders(20, 1).assign(**{column: value})), -1)


def test_a_trace_of_weight_lets_no_odd_value_refuse_or_misplace_a_row(make_orders, monkeypatch):
    orders, new = make_orders(), make_orders(50, 1)
    shares = np.zeros(13)
    shares[[0, 8]] = 0.1, 0.9  # x0 and plan
    monkeypatch.setattr("activecc.models.relevance.weighing.Weigher.shares", lambda *_: shares)
    model = open_session(orders, labels=orders["plan"].where(orders.index < 80)).model()
    assert list(model.place(new.assign(x0=1e6))["cluster_name"]) == list(new["plan"])


def test_a_file_may_have_only_blanks_or_none(models, make_orders):
    new = make_orders(20, 1)
    for value, name in (None, "True"), ("2025-03-01", "False"):
        assert set(models["closed"].place(new.assign(closed=value))["cluster_name"]) == {name}


def test_a_row_that_was_moved_is_still_told_from_those_that_agree_with_it(make_orders):
    orders = make_orders()
    session = open_session(orders, labels=orders["plan"].where(orders.index < 80))
    session.place([199], next(plan for plan in orders["plan"] if plan != orders["plan"][199]))
    assert session.weighting().chosen == ["plan"]
    assert_array_equal(session.model().predict(orders), session.labels())
