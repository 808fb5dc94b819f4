"""What is matched before any answer."""

import numpy as np
import pandas as pd
import pytest

from activecc import open_session
from activecc.experiments.people import make_people
from activecc.features.bundled import bundled_frame
from activecc.measures.pairwise import pair_scores


def labels_of(frame, **options):
    return open_session(frame, duplicates=True, **options).labels()


def share_alone(labels):
    return np.mean(np.bincount(labels)[labels] == 1)


@pytest.fixture(scope="module")
def strangers():
    frame, truth = make_people(1_200, 11)
    return frame[~pd.Series(truth).duplicated()].reset_index(drop=True)


def with_rows(frame, rows):
    return pd.concat([frame, pd.DataFrame(rows)], ignore_index=True)


def test_people_are_matched():
    frame, truth = make_people(1_200, 11)
    assert pair_scores(truth, labels_of(frame)).f1 > 0.9


def test_a_list_without_duplicates_stays_apart(strangers):
    schools = bundled_frame("schools").drop_duplicates("label").drop(columns="label")
    assert share_alone(labels_of(strangers)) >= 0.99
    assert share_alone(labels_of(schools)) >= 0.99


def test_two_lists_with_nothing_in_common_stay_apart(strangers):
    lists = strangers.assign(shop=np.arange(len(strangers)) % 2)
    assert share_alone(labels_of(lists, source_column="shop")) >= 0.99


@pytest.mark.parametrize("copies", [1, 3_000])
def test_copies_are_together_however_few_or_many(strangers, copies):
    labels = labels_of(with_rows(strangers, strangers.iloc[[7] * copies]))
    assert set(labels[len(strangers) :]) == {labels[7]}


def test_copies_stay_together_whatever_is_said_of_other_pairs(strangers):
    session = open_session(with_rows(strangers, strangers[:1]), duplicates=True)
    session.run(lambda i, j: False, 12)
    assert session.labels()[0] == session.labels()[-1]


@pytest.mark.parametrize("n_others", [0, 40])
@pytest.mark.parametrize("cells", [{}, {"city": "Springfield"}, {"first_name": "Ann"}])
def test_nearly_empty_records_are_not_together(cells, n_others):
    frame = make_people(600, 11)[0]
    for column, value in cells.items():
        frame.loc[frame.index < n_others, column] = value
    thin = pd.DataFrame([cells] * 2, columns=frame.columns)
    labels = labels_of(with_rows(frame, thin))
    assert (np.bincount(labels)[labels[-2:]] == 1).all()


def test_in_a_single_column_even_a_common_value_is_one_thing():
    names = ["Acme"] * 30 + ["Globex Inc", "Initech", "Umbrella Ltd", "Hooli"]
    labels = labels_of(pd.DataFrame({"company": names}))
    assert len(set(labels[:30])) == 1
    assert len(set(labels)) == 5


def test_a_few_rows_are_enough():
    rows = [
        ("Ada Lovelace", "12 St James Square", "London"),
        ("Grace Hopper", "7 Navy Yard", "Boston"),
        ("Alan Turing", "43 Adlington Road", "Wilmslow"),
        ("Ada Lovelase", "12 St James Sq.", "London"),
        ("Emmy Noether", "3 Hauptstrasse", "Erlangen"),
        ("Hopper, Grace", "7 Navy Yard", "Boston"),
        ("Alan Kay", "80 Coyote Hill Road", "Boston"),
    ]
    labels = labels_of(pd.DataFrame(rows, columns=["name", "street", "city"]))
    assert labels.tolist() == [0, 1, 2, 0, 4, 1, 6]


def test_a_model_number_is_found_however_it_is_spaced_and_tells_variants_apart():
    offers = [
        ("a", "Contoso Black Cordless Phone With Answering Machine - KXT108B"),
        ("a", "Fabrikam Steel Kettle - FK3300"),
        ("a", "Fabrikam Steel Kettle - FK5100"),
        ("b", "Contoso KX-T 108B Telephone"),
        ("b", "FK-5100 kettle by Fabrikam"),
        ("b", "Fabrikam Steel Kettle - FK7200"),
    ]
    labels = labels_of(pd.DataFrame(offers, columns=["shop", "name"]), source_column="shop")
    assert labels.tolist() == [0, 1, 2, 0, 2, 5]


def test_a_day_of_entry_does_not_hide_the_matches():
    frame, truth = make_people(600, 11)
    days = pd.to_timedelta(np.random.default_rng(0).integers(3_000, size=600), unit="D")
    assert pair_scores(truth, labels_of(frame.assign(x=pd.Timestamp("2015") + days))).f1 > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("count", [5, 100])
def test_people_who_share_only_placeholders_are_not_together(count):
    frame, truth = make_people(800, 11)
    others, person = make_people(400, 12)
    others = others[~pd.Series(person).duplicated()].drop_duplicates("surname")[:count]
    cells = {"phone": "000-000-0000", "email": "none@example.com", "city": frame["city"].mode()[0]}
    labels = labels_of(with_rows(frame, others[["first_name", "surname"]].assign(**cells)))
    assert np.mean(np.bincount(labels)[labels[len(truth) :]] == 1) >= 0.95


def test_a_script_without_spaces_is_compared_by_its_signs():
    firms = [
        "华为技术有限公司",
        "腾讯控股有限公司",
        "华为技术公司",
        "小米科技有限责任公司",
        "百度在线",
    ]
    assert labels_of(pd.DataFrame({"firm": firms})).tolist() == [0, 1, 0, 3, 4]


def test_two_rows_are_enough():
    rows = [
        ("John Smith", "js@example.com", "12 Oak St"),
        ("Jon Smith", "js@example.com", "12 Oak Street"),
    ]
    assert labels_of(pd.DataFrame(rows, columns=["name", "email", "street"])).tolist() == [0, 0]


@pytest.mark.parametrize(("first", "last"), [("Okafor", "Miriam"), ("M", "Okafor")])
def test_swapped_names_and_initials_are_more_alike_than_a_sister(strangers, first, last):
    names = [("Miriam", "Okafor"), (first, last), ("Judith", "Okafor")]
    rows = pd.DataFrame(names, columns=["first_name", "surname"])
    session, n = open_session(with_rows(strangers[:200], rows), duplicates=True), 200
    [changed, sister] = (session.explain(n, other)[0] for other in (n + 1, n + 2))
    assert changed.column == "first_name"
    assert changed.likeness > 0.5 > sister.likeness
    assert changed.weight > sister.weight


def test_the_order_of_rows_and_columns_does_not_matter():
    frame = make_people(600, 11)[0]
    turned = labels_of(frame.iloc[::-1, ::-1])[::-1]
    assert pair_scores(labels_of(frame), turned).f1 == 1
