"""Sub-groups in all that is handed out."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from activecc import Session, load_model, open_session
from activecc.io.tables import cell_text, read_table, write_extended

KIND = np.arange(45) % 3
NAME = "<b>cheap</b>"
NAMES = np.where(KIND == 0, NAME, np.where(KIND == 1, "dear", "")).tolist()


def refine(session):
    """Kinds 0 and 1 are one group, with a sub-group each. Returns that group's id."""
    session.place(np.flatnonzero(KIND == 2), "heavy")
    session.place(np.flatnonzero(KIND < 2), "light")
    inner = session.refine("light")
    inner.place(range(0, 30, 2), NAME)
    inner.place(range(1, 30, 2), "dear")
    return session.cluster_named("light")


def test_the_commands_and_the_report_show_sub_groups(cli, shop):
    with open_session(shop, journal="j", truth="kind") as session:
        light = refine(session)
        ids, cell = session.subclusters().ids, session._repr_html_()
        assert session.summary()["subclusters"].to_dict() == {light: 2, int(session.labels()[2]): 0}
    cheap = f"{light}.{ids[0]}"
    assert cheap in cell and "&lt;b&gt;cheap" in cell

    said = cli("export j --out out.csv --same-format --model m --report r.html").out
    assert re.search(rf"{cheap} {NAME} +15", said)
    placed = cli("assign m shop.csv --out new.csv --json").json["groups"]
    (parts,) = (group["subgroups"] for group in placed if "subgroups" in group)
    assert {"subcluster": ids[0], "name": NAME, "rows": 15} in parts and len(parts) == 2
    for name in ("out.csv", "new.csv"):
        table = pd.read_csv(name, dtype=str, keep_default_na=False)
        assert table["subcluster"].tolist() == [str(own) if own >= 0 else "" for own in ids]
        assert table["subcluster_name"].tolist() == NAMES
    columns = pd.read_csv(shop).to_dict("list")
    for rows in (columns, iter(pd.DataFrame(columns).to_dict("records"))):
        assert load_model("m").place(rows)["subcluster_name"].tolist() == NAMES

    card = Path("r.html").read_text("utf-8").split(f'data-subcluster="{cheap}"')[1]
    card = card.partition("</section>")[0]
    assert "&lt;b&gt;cheap" in card and "15 rows · 50% of the group" in card
    assert "price low" in card and "mass low" not in card  # which sets the whole group apart
    assert [int(row) % 3 for row in re.findall(r'data-row="(\d+)"', card)] == [0, 0, 0]


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_a_saved_model_of_a_matrix_keeps_its_sub_groups(shop, tmp_path, metric):
    X = pd.read_csv(shop)[["price", "mass"]].to_numpy()
    X = cdist(X, X) if metric == "precomputed" else X
    refine(session := Session(X, metric=metric, random_state=0))
    session.model().save(tmp_path / "m")
    assert load_model(tmp_path / "m").place(X[::-1])["subcluster_name"].tolist() == NAMES[::-1]


SCHEMA = {"schema": {"fields": [{"name": "a"}]}, "data": [{"a": "x"}, {"a": "y"}]}
FILES = {
    "a.xlsx": lambda path: pd.DataFrame({"a": ["x", "y"]}).to_excel(path, index=False),
    "a.json": lambda path: path.write_text(json.dumps(SCHEMA)),
    "a.arff": lambda path: path.write_text("@relation r\n@attribute a string\n@data\nx\ny\n"),
    "a.parquet": lambda path: pd.DataFrame({"a": ["x", "y"]}).to_parquet(path),
}


@pytest.mark.parametrize("name", FILES)
def test_a_row_outside_the_refined_groups_has_a_gap_in_the_users_own_file(tmp_path, name):
    FILES[name](tmp_path / name)
    out = tmp_path / f"out-{name}"
    write_extended(read_table(tmp_path / name), out, {"subcluster": [None, 3]}, same_format=True)
    first, second = map(cell_text, read_table(out).columns[-1])
    assert first in ("", "?") and second == "3"
