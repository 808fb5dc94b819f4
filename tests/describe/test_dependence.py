"""Which columns the groups depend on: the sentence, and all that follows the weights."""

from html import escape

import numpy as np
import pandas as pd
import pytest

from activecc import Session, open_session
from activecc.describe.dependence import find_dependence
from activecc.describe.descriptions import Describer
from activecc.describe.report.document import report_html
from activecc.describe.weighting import Part, Weighting


def sentence(shares, is_weighted=True):
    """A name that ends in "?" stands for a column's blanks."""
    parts = [Part(name.rstrip("?"), n, name.endswith("?")) for n, name in enumerate(shares)]
    chosen = {name.rstrip("?"): None for name, share in shares.items() if share and is_weighted}
    found = find_dependence(parts, np.array(list(shares.values()), float), list(chosen))
    return found and found.message


def known(classes, n_rows=40):
    return [str(one) if row < n_rows else None for row, one in enumerate(classes)]


@pytest.mark.parametrize(
    ("shares", "ending"),
    [
        ({"a": 0, "b": 1, "c": 0}, "on 1 of the 3 columns: “b”."),
        ({"a": 0.1, "b": 0.9, "c": 0}, "on 2 of the 3 columns: “b” and “a”."),
        ({"a": 0, "b": 0.01, "b?": 0.99}, "on 1 of the 2 columns: whether “b” is blank."),
        ({"a": 0, "b": 0.5, "b?": 0.5}, ": “b” (also whether it is blank)."),
        ({"a": 0.55, "b": 0.45}, "on both columns about equally."),
        ({"a": 0.8, "b": 0.1, "c": 0.1}, "All 3 columns count, and the groups depend most on “a”."),
        ({"a": 0, "\x1b[2J\n" + "b" * 99: 1}, f": “\ufffd[2J {'b' * 24}…”."),
    ],
)
def test_the_wording(shares, ending):
    assert sentence(shares).endswith(ending)


def test_a_column_that_sets_no_group_apart_counts_only_with_much_weight():
    X, parts = np.random.default_rng(0).normal(size=(300, 3)), [*map(Part, "abc", range(3))]
    weighting = Weighting(parts, np.sqrt([0.45, 0.45, 0.1]))
    assert weighting.without_idle(X, np.array([1, 0, 0.001])).chosen == ["a", "b"]
    assert weighting.without_idle(X, np.array([0.5, 0.4, 0.1])).chosen == ["a", "b", "c"]


def test_it_stays_short_on_a_wide_table():
    shares = {f"c{n}": (n < 40) / 40 for n in range(60)}
    told = "The groups depend on 40 of the 60 columns, most on “c0”, “c1” and “c2”."
    assert sentence(shares) == told


def test_nothing_is_said_of_one_column_or_where_none_stands_out():
    assert sentence({"a": 0.5, "a?": 0.5}) is None
    assert sentence({f"e{n}": 1 / 64 for n in range(64)}, is_weighted=False) is None


def test_nothing_is_said_early_or_of_columns_without_a_meaning(iris):
    X, y = iris
    frame, labels = pd.DataFrame(X).add_prefix("x"), np.where(np.arange(150) % 5, None, y)
    assert Session(frame, labels=labels, random_state=0).dependence()
    early = Session(frame, random_state=0)
    early.tell((0, 1), True)
    early.tell((0, 100), False)
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    for session in (
        early,
        Session(X, labels=labels, random_state=0),
        Session(frame, labels=labels, metric="cosine", random_state=0),
        Session(distances, labels=labels, metric="precomputed", random_state=0),
    ):
        assert session.dependence() is None
        assert "depend" not in session._repr_html_()


def test_a_blank_is_named_everywhere_and_its_name_stays_text(make_orders):
    name = "<b>closed"
    orders = make_orders(120).rename(columns={"closed": name})
    session = open_session(orders, labels=known(orders[name].isna()))
    summary = session.summary()
    assert set(summary["description"]) == {f"{name} is blank", f"{name} is filled in"}
    assert [len(rows) for rows in summary["examples"]] == [3, 3]
    for page in session._repr_html_(), report_html(session, Describer(session.dataset)):
        assert escape(f"on 1 of the 12 columns: whether “{name}” is blank.") in page
        assert escape(f"{name}: (empty) · x0") in page
        assert name not in page


def test_only_the_columns_that_count_describe_a_group(make_orders):
    orders = make_orders()
    labels = pd.factorize(orders["plan"])[0]
    orders = orders.assign(x0=labels + orders["x0"] / 9, region=np.array(list("abc"))[labels])
    dataset = open_session(orders).dataset
    parts = [Part(*part) for part in dataset.features.parts()]
    scales = np.zeros(dataset.X.shape[1])
    scales[dataset.features.spans["plan"]] = 1
    describer = Describer(dataset)
    assert {trait.column for trait in describer(labels)[0].found} == {"plan", "region", "x0"}
    weighted = describer(labels, weighting=Weighting(parts, scales))
    assert weighted[0].text == f"plan = {orders['plan'][0]}"


def test_blanks_are_not_taken_for_the_median_while_all_columns_count(make_orders):
    orders = make_orders()[["amount", "closed"]]
    found = Describer(open_session(orders).dataset)(orders["closed"].isna().to_numpy(int))
    assert [found[0].text, found[1].text] == ["closed is filled in", "closed is blank"]


def test_typical_rows_are_central_in_the_column_that_counts(make_orders):
    orders = make_orders()
    session = open_session(orders, labels=known(orders["amount"] > 250, 80))
    assert session.weighting().chosen == ["amount"]
    for cluster, rows in session.summary()["examples"].items():
        is_own = session.labels() == cluster
        is_sure = is_own & (session.confidence() >= np.median(session.confidence()[is_own]))
        gaps = (orders["amount"] - orders["amount"][is_own].mean()).abs()
        assert gaps[rows].max() <= gaps[is_sure].quantile(0.3)


def test_columns_that_count_as_given_and_do_nothing_are_not_named():
    told = sentence({"a": 0.004, "b": 0.002, "text": 0.994}, is_weighted=False)
    assert told == "The groups depend on 1 of the 3 columns: “text”."


def test_a_group_of_blank_texts_is_described():
    notes = [f"the parcel number {n} came late again" if n % 2 else None for n in range(60)]
    frame = pd.DataFrame({"note": notes, "size": np.arange(60) % 7})
    dataset = open_session(frame, text_model="tf-idf").dataset
    found = Describer(dataset)(np.arange(60) % 2)
    assert found[0].text == "note is blank"
    assert "parcel" in found[1].text
    assert "note" not in found[1].text


def test_the_models_weights_are_not_told_of_a_clusterers_groups(make_orders):
    orders = make_orders(120)
    session = open_session(orders, labels=known(orders["plan"]), clusterer="pckmeans")
    assert session.dependence() is None
    assert session.weighting().scales is None
    assert session.relevance().nunique() == 1
    assert (session.model().predict(orders) == session.labels()).mean() > 0.9


def test_nothing_sets_one_group_of_all_rows_apart(make_orders):
    orders = make_orders(120)
    assert Describer(open_session(orders).dataset)(np.zeros(120, int))[0].text == ""
