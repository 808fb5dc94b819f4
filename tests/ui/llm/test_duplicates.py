"""`activecc label --llm` on duplicates, against a mock that goes by the phone number."""

import pytest


@pytest.fixture
def label(cli, contacts, mock):
    def by_phone(_, request):
        a, b = mock.records(request)
        return "same" if a["phone"] == b["phone"] else "different"

    mock.reply = by_phone
    return lambda line: cli(f"label {line} --llm tiny --llm-url {mock.url} --json")


@pytest.mark.slow
def test_it_is_asked_about_the_same_thing_and_passes_its_controls(label, mock):
    done = label("a.csv --link b.csv --llm-budget 24")
    assert "Columns sent: name, address, phone." in done.err and "your sentence" not in done.err
    (model,) = done.json["models"]
    assert model["controls_passed"] == model["controls"] >= 12 and not model["like_a_coin"]
    assert model["same"] and model["different"] and done.json["duplicates"] == 20
    label("a.csv --llm-budget 26")  # the journal knows that these are duplicates
    assert len(mock.requests) == 26
    assert all("describe the same thing" in one["messages"][0]["content"] for one in mock.requests)


def test_a_model_that_always_agrees_is_exposed(label, mock):
    mock.reply = lambda *_: "same"
    done = label("contacts.csv --duplicates --llm-budget 24 --llm-same One-household.")
    assert done.json["models"][0]["like_a_coin"]
    assert "One-household." in mock.requests[0]["messages"][0]["content"]
