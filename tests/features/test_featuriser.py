import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from activecc import ActiveCCError, ActiveCCWarning, Featuriser
from activecc.features.bundled import bundled_frame
from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions


@pytest.fixture
def orders():
    n = np.arange(30)
    return pd.DataFrame(
        {
            "order id": [f"A{k:03}" for k in n],
            "amount": np.where(n == 3, np.nan, n**2),
            "channel": pd.Categorical(np.array(["web", "web", "shop", "phone", None])[n % 5]),
            "paid": n % 3 == 0,
            "day": pd.date_range("2024-01-01", periods=30),
            "note": [f"the parcel came {k % 7} days {'late' if k % 2 else 'early'}" for k in n],
        },
        index=n[::-1] + 100,
    )


def test_a_frame_gets_the_features_that_the_commands_make(orders, tmp_path):
    orders.to_csv(tmp_path / "t.csv", index=False)
    from_file = Dataset(open_source(str(tmp_path / "t.csv"), DataOptions()), DataOptions())
    featuriser = Featuriser()
    assert_allclose(featuriser.fit_transform(orders), from_file.X)
    assert_allclose(featuriser.transform(orders), from_file.X)
    kinds = ["identifier", "number", "category", "category", "date", "text"]
    assert list(featuriser.kinds_.values()) == kinds


def test_a_row_has_the_same_features_alone_and_in_any_order_of_columns(orders):
    featuriser = Featuriser().fit(orders)
    X = featuriser.transform(orders)
    assert (featuriser.transform(orders.iloc[[3], :0:-1]) == X[3]).all()
    assert (featuriser.transform(orders.to_numpy()[:2]) == X[:2]).all()
    assert (pickle.loads(pickle.dumps(featuriser)).transform(orders) == X).all()
    with pytest.raises(ActiveCCError, match=r"lacks columns.*amount"):
        featuriser.transform(orders.drop(columns="amount"))


def test_features_have_names_and_keep_the_index(orders):
    out = Featuriser(ignore="day").set_output(transform="pandas").fit_transform(orders)
    assert list(out.index) == list(orders.index)
    assert list(out.columns[:4]) == ["amount", "amount is blank", "channel=web", "channel="]
    assert list(out.columns[6:8]) == ["paid=true", "note[0]"]
    assert list(out["paid=true"] > 0) == list(orders["paid"])


def test_a_new_category_and_a_word_among_numbers_are_named(orders):
    featuriser = Featuriser(ignore=["note", "day", "paid"]).fit(orders)
    new = pd.DataFrame({"amount": ["many", None], "channel": ["fax", "WEB"]})
    with pytest.warns(ActiveCCWarning) as said:
        X = featuriser.transform(new)
    assert ["'many'" in str(said[0].message), "'fax'" in str(said[1].message)] == [True, True]
    assert (X[0, :2] == X[1, :2]).all() and X[0, :2].all()
    assert not X[0, 2:].any() and X[1, 2] > 0


def test_texts_in_a_cross_validated_pipeline():
    frame = bundled_frame("banking10")
    pipeline = make_pipeline(Featuriser(), LogisticRegression())
    assert cross_val_score(pipeline, list(frame["text"]), frame["label"], cv=2).min() > 0.7


def test_it_is_cloned_unfitted_and_checks_its_parameters(orders):
    fitted = Featuriser(category=0, scale="none").fit(np.array([[1, 5], [2, 7], [1, 9]]))
    assert fitted.transform(np.array([[2, 8]])).tolist() == [[0.5, 8]]
    with pytest.raises(NotFittedError):
        clone(fitted).transform(orders)
    with pytest.raises(ActiveCCError, match="scale must be one of"):
        Featuriser(scale="log").fit(orders)
    with pytest.raises(ActiveCCError, match="no column 'price'"):
        Featuriser(ignore="price").fit(orders)
