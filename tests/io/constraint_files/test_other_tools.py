"""The files of dedupe and of interactive-clustering."""

import pandas as pd
import pytest

from activecc import ActiveCCError, ActiveCCWarning, ConstraintSet

SHOPS = pd.DataFrame(
    {
        "Name": ["Café  Nord", "Cafe Nord Ltd.", "Blue Door", "Blue Door", "Mill"],
        "Zip": [2114, 2114, None, None, 9],
        "Street": ["1 High Street", "1 High St", "2 Low Street", "2 Low Street", "3 Mill Street"],
    }
)
# As cleaned for dedupe, with the streets rewritten.
RECORDS = [
    {"Name": name, "Zip": code, "Street": "somewhere", "Id": f"s{row}"}
    for row, (name, code) in enumerate(
        [("cafe nord", "2114"), ("cafe nord ltd.", "2114"), *[("blue door", None)] * 2, ("mill", 9)]
    )
]
EXPECTED = ConstraintSet([(0, 1), (2, 3)], [(0, 4)])


def training(records=RECORDS, wrap=lambda pair: {"__class__": "tuple", "__value__": pair}):
    match, distinct = (
        [wrap([records[i], records[j]]) for i, j in pairs] for pairs in (EXPECTED.ml, EXPECTED.cl)
    )
    return {"distinct": distinct, "match": match}


def test_dedupe_records_are_found_by_content_or_by_id(read, tmp_path):
    SHOPS.to_csv(tmp_path / "shops.csv", index=False)
    assert read(training(), data=SHOPS) == EXPECTED
    assert read(training(wrap=list), data=tmp_path / "shops.csv") == EXPECTED
    assert read(training(), ids=[f"s{row}" for row in range(5)]) == EXPECTED


def test_a_dedupe_record_is_never_taken_for_its_look_alike(read):
    gone = [*RECORDS[:4], RECORDS[4] | {"Name": "mills"}]
    with pytest.warns(ActiveCCWarning, match="left out 1 pair .*mills"):
        assert read(training(gone), data=SHOPS) == EXPECTED[:2]
    two_streets = SHOPS.assign(Street=list("abcde"))
    with pytest.warns(ActiveCCWarning, match="left out 1 pair .*blue door"):
        assert read(training(), data=two_streets) == EXPECTED[[0, 2]]


def manager(ids):
    stated = [(row, row, True) for row in range(5)] + [(c.i, c.j, c.must_link) for c in EXPECTED]
    return {
        "list_of_managed_data_IDs": ids,
        "list_of_added_constraints": [
            {
                "data_ID1": ids[i],
                "data_ID2": ids[j],
                "constraint_type": "MUST_LINK" if same else "CANNOT_LINK",
                "constraints_value": 1.0,
            }
            for i, j, same in stated
        ],
    }


def test_the_constraints_manager(read):
    assert read(manager(list("01234"))) == EXPECTED
    assert read(manager(list("abcde")), ids="abcde") == EXPECTED
    assert read([["0", "1", "MUST_LINK"], ["2", "3", "MUST_LINK"]]) == EXPECTED[:2]


def test_a_project_of_the_web_app(read):
    stated = [(1, 0, "MUST_LINK", False), (2, 3, None, False), (2, 4, "MUST_LINK", True)]
    project = {
        f"({i},{j})": {
            "data": {"id_1": str(i), "id_2": str(j)},
            "constraint_type": kind,
            "constraint_type_previous": ["CANNOT_LINK"],
            "is_hidden": is_hidden,
        }
        for i, j, kind, is_hidden in stated
    }
    with pytest.warns(ActiveCCWarning, match="left out 2 pairs"):
        assert read(project, ids=[4, 3, 2, 1, 0]) == EXPECTED[:1]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (training(), {}, "data="),
        (training(), {"data": SHOPS.add_prefix("my")}, "none of the fields"),
        (training(), {"data": SHOPS.assign(Name="x", Zip=1)}, "Check that this is its data"),
        ({"match": [[0, 1]]}, {}, "pairs of records"),
        (manager(list("abcde")), {}, "constraint 6: 'a' is not a row number"),
        ({"list_of_added_constraints": [{}]}, {}, "needs data_ID1"),
        ({"(0,1)": {"constraint_type": "MUST_LINK"}}, {}, "id_1 and id_2"),
        ({"pairs": []}, {}, "none of the keys"),
    ],
)
def test_a_bad_file_gets_its_cause_named(read, content, options, message):
    with pytest.raises(ActiveCCError, match=message):
        read(content, **options)
