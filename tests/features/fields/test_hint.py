"""A person who sorts a list with duplicates into groups is told of the option."""

import warnings

import numpy as np
import pandas as pd
import pytest

from activecc import open_session
from activecc.errors import ActiveCCWarning
from activecc.experiments.people import make_people
from activecc.features.bundled import BUNDLED
from activecc.features.dataset import Dataset, Source, open_source
from activecc.features.fields.hint import duplicates_hint
from activecc.features.options import DataOptions
from activecc.io.frames import table_of


def is_hinted(frame):
    return bool(duplicates_hint(Dataset(Source("data", table_of(frame)), DataOptions()), "it"))


@pytest.mark.parametrize("name", BUNDLED)
@pytest.mark.slow
def test_of_the_bundled_sets_only_the_one_with_duplicates_gets_it(name):
    source = open_source(name, DataOptions())
    dataset = Dataset(source.subset(np.arange(min(600, len(source.table)))), DataOptions())
    assert bool(duplicates_hint(dataset, "it")) == (name == "schools")


@pytest.mark.slow
def test_a_long_list_of_people_gets_it_only_with_duplicates():
    frame, person = make_people(12_000)
    frame = frame.drop(columns="address")
    assert is_hinted(frame)
    assert not is_hinted(frame[~pd.Series(person).duplicated()][:3000])


def test_orders_of_the_same_product_are_no_duplicates(make_orders):
    products = make_people(50)[0].iloc[:, :5].dropna().agg(" ".join, axis=1).to_numpy()
    orders = make_orders()[["plan", "amount"]]
    assert not is_hinted(orders.assign(product=np.resize(products, len(orders))))


@pytest.mark.slow
def test_each_way_of_starting_says_it_until_there_are_answers(cli):
    frame, person = make_people(60)
    frame.assign(label=person).to_csv("people.csv", index=False)
    assert "--duplicates" in cli("simulate people.csv --truth label --budget 1").err
    assert "--duplicates" in cli("label people.csv --truth label", keys="n\n").err
    assert "--duplicates" not in cli("label people.csv").err
    with pytest.warns(ActiveCCWarning, match="pass duplicates=True"):
        open_session(frame)
    with warnings.catch_warnings(action="error"):
        open_session(frame, duplicates=False)
