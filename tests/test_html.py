"""Users' text stays text in everything that is rendered."""

from html.parser import HTMLParser

import pandas as pd
import pytest

from activecc import open_session
from activecc._html import percent
from activecc.describe.descriptions import Describer
from activecc.describe.report.document import report_html
from activecc.experiments.comparing.tabular import Bold, Tabular
from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions


def marked(word):
    return f'"><i {word}>{{{{7}}}}&lt'


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def pages(shop):
    table = pd.read_csv(shop)
    columns = {"sku": table["sku"] + marked("id"), marked("column"): table["kind"] + marked("cell")}
    path = shop.with_name("&lt;shop&gt;.csv")
    table.drop(columns="kind").assign(**columns).to_csv(path, index=False)
    session = open_session(path, 3, id_column="sku", random_state=0)
    for name, same in (("ana", True), ("ben", True), (marked("annotator"), False)):
        session.tell((0, 3), same, name)
    session.name_cluster(int(session.labels()[0]), marked("name") + "\u202e\x07")
    options = DataOptions(id_column="sku")
    describer = Describer(Dataset(open_source(str(path), options), options))
    tabular = Tabular(marked("caption"), [marked("column")], [[Bold(marked("cell"))]])
    return {
        "report": report_html(session, describer),
        "session": session._repr_html_(),
        "pruning": session.pruned._repr_html_(),
        "table": tabular.html(),
    }


def test_markup_is_shown_as_it_was_typed(pages):
    shown = {
        "report": ("id", "column", "cell", "name", "annotator"),
        "session": ("column", "cell", "name"),
        "pruning": ("annotator",),
        "table": ("caption", "column", "cell"),
    }
    for kind, words in shown.items():
        page = Parsed(pages[kind])
        assert "i" not in page.tags and not {"\u202e", "\x07"} & set(page.text), kind
        assert [word for word in words if marked(word) not in page.text] == [], kind
    assert "&lt;shop&gt;.csv: 45 rows" in Parsed(pages["report"]).text


def test_a_share_reads_as_none_or_all_only_if_it_is():
    assert [*map(percent, (0, 0.004, 0.5, 0.996, 1))] == ["0%", "<1%", "50%", ">99%", "100%"]
