"""Each column's kind and normal form, with nothing told."""

import datetime as dt
import uuid

import numpy as np
import pandas as pd
import pytest

from activecc import open_session
from activecc.errors import InputError
from activecc.experiments.people import make_people
from activecc.features.dataset import Dataset, Source, open_source
from activecc.features.options import DataOptions
from activecc.io.frames import table_of


def dataset(frame, **options):
    return Dataset(Source("data", table_of(frame)), DataOptions(duplicates=True, **options))


def read(data):
    """By the name of each compared column, its kind and its rows' normal forms."""
    return {f.name: (f.kind, f.values[f.codes].tolist()) for f in data.field_table.fields}


def column(name, cells, **options):
    return read(dataset(pd.DataFrame({name: pd.Series(cells, dtype=object)}), **options))[name]


@pytest.mark.parametrize(
    ("cell", "form"),
    [
        ("  Café  MÜLLER,Straße ", "cafe muller strasse"),
        ("Panasonic KX-TS108W", "panasonic kxts108w"),
        ("O’Brien & O'Neil", "obrien oneil"),
        ("1 W. 67th St.", "1 w 67th st"),
        ("Søren Łukasz", "soren lukasz"),
        ("J&#246;rg Bauer™", "jorg bauer"),
        ("Galaxy S9+ (black)", "galaxy s9 plus black"),
        ("Ｓｏｎｙ　ＴＶ", "sony tv"),
        ("Москва, Тверская", "москва тверская"),
        ("हिन्दी किताब", "हिन्दी किताब"),
        ("ガス会社、서울", "ガス 会 社 서울"),
        ("建国路88号", "建 国 路 88 号"),
        ("two\nlines\0", "two lines"),
        ('<p class="x"><b>Big</b> box</p>', "big box"),
        ("N/A", ""),
        ("Unknown", ""),
        ("Nat", "nat"),
        ("***", ""),
    ],
)
def test_a_text_is_folded(cell, form):
    assert column("x", [cell, "Blue Door", "Red Lion"]) == ("text", [form, "blue door", "red lion"])


@pytest.mark.parametrize(
    ("name", "alike", "other"),
    [
        ("x", ["+1 (312) 555-0100", "312-555-0100", "1.312.555.0100 x12"], "212-555-0100"),
        ("tel", ["+44 20 7946 0958", "020 7946 0958", 442079460958], "020 7946 0959"),
        ("x", ["+33 6 12 34 56 78", "06.12.34.56.78", "0033612345678"], "06 12 34 56 79"),
        ("Telefon", ["+49 (0)30 123456", "030/123456"], "040/123456"),
        ("x", ["02134", 2134, 2134.0, "2134.0", "02134-1234"], "12134"),
        ("postcode", ["SW1A 1AA", "sw1a1aa"], "SW1A 2AA"),
        ("x", [1998, 1998.0, "1998.0", "(1998)."], 1999),
        ("x", ["R-12", "r12"], "R-13"),
        ("x", ["12", 12, "12.0"], "12a"),
        ("x", ["KX-TS108W", "kxts108w", "KX TS108 W"], "KX-TS108B"),
        ("x", ["Ann.Lee@Example.com", "mailto:ann.lee@example.com"], "bo@example.com"),
        ("x", ["https://www.example.com/", "example.com", "http://example.com"], "www.example.org"),
    ],
)
def test_a_code_is_the_same_however_it_is_written(name, alike, other):
    kind, forms = column(name, [*alike, other, other])
    assert kind == "code"
    assert len(set(forms[:-2])) == 1
    assert "" not in forms
    assert forms[0] != forms[-1]


def test_a_phone_number_that_only_fills_the_form_is_a_gap():
    assert column("phone", ["000-000-0000", "312-555-0100", "312-555-0101"])[1][0] == ""


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("x", ["$1,299.00", 1299, "12.5", "ask us"], ["1299", "1299", "12.5", ""]),
        ("unit_price", [300, 1299, 12], ["300", "1299", "12"]),
        ("x", ["1,5 kg", "1500 g", "2 kg"], ["1.5", "1.5", "2"]),
        ("x", ["3:30", "03:30", "4:00"], ["210", "210", "240"]),
    ],
)
def test_a_measure_is_a_number(name, cells, values):
    assert column(name, cells) == ("number", values)


def test_dates_in_many_spellings_and_with_mistakes():
    alike = ["1998-12-31", "31/12/1998", "12/31/98", "31 Dec 1998", "December 31st, 1998", 19981231]
    alike += ["31. Dezember 1998", dt.datetime(1998, 12, 31, 23, 30), "1998-12-31T23:30-05:00"]
    cells = [*alike, "1998-13-45", "30/02/1998", "1998-1-231", "n/a"]
    expected = ["19981231"] * len(alike) + ["19981345", "19980230", "19981231", ""]
    assert column("x", cells) == ("date", expected)


def test_a_spreadsheets_number_for_a_date():
    assert column("born", [29304, "1980-03-24"]) == ("date", ["19800324"] * 2)


def test_copies_in_another_spelling_show_the_order_of_dates():
    assert column("x", ["03/04/1980", "1980-03-04"])[1] == ["19800304"] * 2
    assert column("x", ["03/04/1980", "1980-04-03"])[1] == ["19800403"] * 2
    assert column("x", ["03/04/1980", "3/4/80"])[1] == ["19800403"] * 2  # it does not matter
    with pytest.raises(InputError, match=r"03/04/1980.*--day-first or --month-first"):
        column("x", ["03/04/1980", "1975-01-02"])
    assert column("x", ["03/04/1980", "1975-01-02"], day_first=False)[1][0] == "19800304"


@pytest.fixture(scope="module")
def people():
    frame, person = make_people(300)
    return frame[["first_name", "surname", "address"]], person


def test_what_names_a_row_is_no_evidence(people):
    frame, person = people
    rng, n = np.random.default_rng(0), len(frame)
    frame = frame.assign(
        row=range(n),
        x=rng.permutation(n) + 5000,
        rec_id=[f"rec-{who}-dup-{row}" for row, who in enumerate(person)],
        y=[str(uuid.UUID(bytes=rng.bytes(16))) for _ in range(n)],
        id=np.r_[rng.choice(999, n // 2, replace=False), rng.choice(999, n // 2, replace=False)],
        z=np.r_[1:201, 1:101],
        shop=["a"] * 200 + ["b"] * 100,
    )
    for options in ({"source_column": "shop"}, {"ignore": ("shop",)}):
        data = dataset(frame, **options)
        assert list(read(data)) == ["first_name", "surname", "address"]
        assert data.summaries["z"] == "left out: an identifier"
    assert "row" in read(dataset(frame, category=("row",)))


def test_a_column_that_only_tells_the_lists_apart_is_no_evidence(people):
    lists = {"shop": ["a", "b"] * 150, "site": ["a.example", "b.example"] * 150, "land": "UK"}
    found = read(dataset(people[0].assign(**lists), source_column="shop"))
    assert list(found) == [*people[0], "land"]


def test_a_key_that_the_rows_of_a_thing_share_is_evidence(people):
    frame, person = people
    key = np.random.default_rng(0).choice(10**7, len(frame), replace=False)
    keys = {"soc_sec_id": key[person], "customer_id": key[person] + 1, "isbn": key + 978 * 10**10}
    found = read(dataset(frame.assign(**keys)))
    assert [found[name][0] for name in keys] == ["code"] * 3


def test_a_bare_list_of_codes_is_compared():
    frame = pd.DataFrame({"id": range(20), "x": [f"KX-{n * 37}" for n in range(20)]})
    assert list(read(dataset(frame))) == ["x"]


def test_types_and_formats_do_not_matter(tmp_path, needs):
    needs("openpyxl", "pyarrow")
    frame, person = make_people(60)
    frame = frame[["surname", "address", "born", "email"]].assign(
        id=range(60),
        zip=[f"{who * 977 % 20000:05}" if who % 7 else None for who in person],
        phone=[f"312555{who:04}" if who % 5 else None for who in person],
        year=[str(1990 + who % 9) if who % 4 else "n/a" for who in person],
        house=[str(1 + who * 7 % 90) for who in person],
        x=[f"{who * 1.25:.2f}" for who in person],
        member=["TRUE" if who % 2 else "FALSE" for who in person],
    )
    frame.to_csv(tmp_path / "a.csv", index=False)
    typed = pd.read_csv(tmp_path / "a.csv", parse_dates=["born"])
    typed.to_csv(tmp_path / "b.csv", index=False)
    typed.to_excel(tmp_path / "c.xlsx", index=False)
    typed.astype({"x": "float32"}).to_parquet(tmp_path / "d.parquet")
    expected, options = read(dataset(frame)), DataOptions(duplicates=True)
    kinds = "text text date code code code code code number text"
    assert [kind for kind, _ in expected.values()] == kinds.split()
    assert read(dataset(typed)) == read(dataset(typed.convert_dtypes())) == expected
    for path in tmp_path.iterdir():
        assert read(Dataset(open_source(str(path), options), options)) == expected


def test_options_overrule_the_guess():
    frame = pd.DataFrame(dict.fromkeys("abcdef", ("19981231", "20010203")))
    roles = {"number": ("a",), "text": ("b",), "category": ("c",), "ignore": ("d",), "truth": "e"}
    kinds = {name: kind for name, (kind, _) in read(dataset(frame, **roles)).items()}
    assert kinds == {"a": "number", "b": "text", "c": "code", "f": "date"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"number": ("name",)}, "holds no number"),
        ({"source_column": "gaps"}, "row 1 .* has nothing in 'gaps'"),
        ({"source_column": "one"}, "every row has 'a'"),
        ({"ignore": ("name", "gaps", "one")}, "no value to compare"),
        ({"scale": "none"}, "Leave out .*--scale"),
        ({"text_model": "tf-idf"}, "Leave out .*--text-model"),
        ({"align": ("a=b",)}, "need a second file"),
    ],
)
def test_bad_options_get_one_error(options, message):
    frame = pd.DataFrame({"name": ["Ann", "Bo"], "gaps": ["a", None], "one": "a", "empty": None})
    with pytest.raises(InputError, match=message):
        dataset(frame, **options)


def test_chinese_records_match_although_no_spaces_part_their_words():
    rows = [
        ("王伟", "北京市朝阳区建国路88号"),
        ("李娜", "上海市浦东新区世纪大道100号"),
        ("张敏", "广州市天河区体育西路5号"),
        ("刘洋", "深圳市南山区科技路12号"),
        ("陈静", "北京市海淀区中关村大街1号"),
        ("杨磊", "成都市武侯区人民南路4号"),
        ("王伟", "北京朝阳区建国路88号"),
        ("李 娜", "上海浦东新区世纪大道100号"),
    ]
    session = open_session(pd.DataFrame(rows, columns=["姓名", "地址"]), duplicates=True)
    assert session.labels().tolist() == [0, 1, 2, 3, 4, 5, 0, 1]
