"""What the public Session adds to the loop."""

import inspect
import sys
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from activecc import ActiveCCError, Session, load_model, open_session

MARKUP = "<script>alert(1)</script>"


def test_plain_features_have_a_table_a_summary_and_a_model(blobs, tmp_path):
    X, y = blobs
    frame = pd.DataFrame(X, np.arange(120)[::-1], ["east", "north"])
    session = Session(frame, 3, random_state=0)
    assert session.to_frame()[["east", "north"]].equals(frame)
    assert session.summary()["description"][session.labels()[y == 1][0]].startswith("east high")
    session.model().save(tmp_path / "model")
    assert list(load_model(tmp_path / "model").predict(X)) == list(session.labels())
    assert session.predict([[900, -900]])[0] >= 0
    assert session.predict([[900, -900]], threshold=0.5)[0] == -1


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_what_nobody_can_read_needs_records(blobs, needs, metric):
    needs("anywidget")
    X = cdist(blobs[0], blobs[0]) if metric == "precomputed" else sparse.csr_array(blobs[0])
    session = Session(X, 3, metric=metric, random_state=0)
    assert list(session.to_frame()) == ["cluster", "confidence", "cluster_name"]
    assert "120 rows · 3 groups" in session._repr_html_()
    with pytest.raises(ActiveCCError, match=r"widget\(texts\)"):
        session.widget()
    with pytest.raises(ActiveCCError, match="1 records to show for 120 rows"):
        session.widget(["one"])
    texts = [f"this is text number {n}" for n in range(120)]
    question = session.widget(texts, autosave=False).view["question"]
    assert question["a"]["digest"] == f"this is text number {session.ask().i}"


def test_the_display_holds_users_text_as_text():
    texts = [f"{MARKUP} {topic} {n}" for topic in ("lost my card", "refund is due") for n in "abc"]
    session = open_session({MARKUP: texts}, 2)
    session.name_cluster(0, MARKUP)
    page = ElementTree.fromstring(session._repr_html_())
    assert page.find(".//script") is None
    cells = ["".join(cell.itertext()) for cell in page.iter("td")]
    assert cells.count(MARKUP) == 2 and set(cells) & set(texts)


def test_a_person_cannot_answer_as_a_model(blobs, needs):
    needs("anywidget")
    with pytest.raises(ActiveCCError, match="language model's name"):
        Session(blobs[0]).widget(annotator="model:big")


def test_help_shows_the_arguments():
    assert "n_clusters" in inspect.signature(Session).parameters and "askable" in Session.__doc__


def test_the_widget_names_its_extra(blobs, monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(ImportError, match="'notebook' extra"):
        Session(blobs[0]).widget()


def test_a_graph_comes_back_on_its_nodes(needs):
    graph = nx.relabel_nodes(nx.barbell_graph(5, 0), dict(enumerate("abcdefghij")))
    session = Session(graph, 2, random_state=0)
    clusters = session.to_frame()["cluster"]
    needs("anywidget")
    question = session.widget(autosave=False).view["question"]
    assert question["a"]["digest"].endswith("abcdefghij"[session.ask().i])
    assert clusters["a"] == clusters["b"] != clusters["j"] and "10 rows" in session._repr_html_()
