"""Every face gives one count of the answers that are set aside."""

from pathlib import Path

import pytest

from activecc import ConstraintSet, open_session, write_constraints

KNOWN = ConstraintSet([(n, n + 3) for n in range(30)], [(0, 1), (3, 4), (1, 2), (0, 2)])


def a_confirmed_dispute(session):
    session.tell((30, 31), True, "ana")
    session.tell((30, 31), False, "ben")
    session.confirm((30, 31), "ben")
    return 1, "the opposite answer has been confirmed"


def a_merge(session):
    session.merge(*session.labels([0, 1]).tolist())
    return 2, "a move or a merge overrules it"


def one_mistake_by_two_people(session):
    session.tell((0, 6), False, "ana")
    session.tell((0, 6), False, "ben")
    return 2, "It contradicts this chain"


@pytest.mark.parametrize("happen", [a_confirmed_dispute, a_merge, one_mistake_by_two_people])
def test_all_faces_count_the_same(needs, cli, shop, happen):
    needs("fastapi", "anywidget")
    from activecc.ui.web import payloads

    options = {"truth": "kind", "id_column": "sku", "random_state": 0}
    with open_session(shop, constraints=KNOWN, journal="run.jsonl", **options) as session:
        n, why = happen(session)
        assert len(session.pruned.dropped) == n
        assert f"· {n} set aside<" in session._repr_html_()
        widget = session.widget()
        assert widget.view["progress"].endswith(f"· {n} set aside")
        controller = widget._controller
        page = payloads.overview(controller, payloads.Extent())
    assert page["doubt_count"] == sum(doubt["count"] for doubt in page["doubts"]) == n
    assert all(why in doubt["why"] for doubt in page["doubts"])
    is_settled = happen is not one_mistake_by_two_people
    assert page["settled_count"] == n * is_settled

    keys = "r\n" if is_settled else "r\nr\n"
    terminal = cli("label shop.csv --journal run.jsonl --review 0 --json", keys=keys)
    assert f"[r] {n} set aside" in terminal.err and terminal.json["pruned"] == n
    assert page["doubt_status"] in " ".join(terminal.err.split())
    assert ("[c] confirm" in terminal.err) != is_settled
    assert f"{n} set aside." in cli("export run.jsonl --report report.html").out
    assert f"Set aside as probably wrong: {n} answer" in Path("report.html").read_text("utf-8")


def test_the_commands_give_the_chain_of_which_two_links_are_set_aside(cli, shop):
    stated = KNOWN + ConstraintSet([(36, 37), (37, 38)], [(36, 38)])
    write_constraints(stated, "said.csv", ids=[f"P{n}" for n in range(45)])
    files = "shop.csv --truth kind --id-column sku --constraints said.csv"
    (audit,) = cli(f"audit {files} -k 3 --top 2 --json").json["sets"]
    assert {suspect["reason"].split(" the chain ")[-1] for suspect in audit["top_suspects"]} == {
        "P36 ≠ P38 = P37, of which P37 = P38 is dropped too",
        "P37 = P36 ≠ P38, of which P36 = P37 is dropped too",
    }
    terminal = cli(f"label {files} --review 0", keys="r\nb\n")
    assert "chain of answers, of which 1 is set aside too" in terminal.out
