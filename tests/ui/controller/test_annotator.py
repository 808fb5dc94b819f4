import pandas as pd
import pytest

from activecc import ConstraintSet
from activecc.errors import InputError
from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions
from activecc.session import Session
from activecc.ui.controller import overview
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.history import write_history
from activecc.ui.controller.prompts import ChoicePrompt
from activecc.ui.llm.referrals import Referral

KINDS = ["small", "dear", "heavy"] * 3 + [None] * 36


@pytest.fixture
def make_desk(shop):
    def make(annotator=None, **settings):
        options = DataOptions(truth="kind", ignore=("sku",))
        dataset = Dataset(open_source(str(shop), options), options)
        return AnnotatorController(
            dataset, Session(dataset.X, random_state=0, **settings), annotator=annotator
        )

    return make


def test_the_history_has_a_line_and_a_status_for_every_answer(make_desk, tmp_path):
    chain = ConstraintSet([(n, n + 3) for n in range(20)], [(0, 6)])
    controller = make_desk("ana", constraints=chain)
    for pair, same in (((30, 31), None), ((32, 33), True), ((34, 35), False), ((36, 37), False)):
        controller.session.tell(pair, same, "ana")
    controller.undo()
    controller.revise((32, 33), False)
    controller.retract((34, 35))
    controller.confirm((1, 4), True)
    controller.place([38, 41], "moved")
    write_history(tmp_path / "history.csv", controller.views.history(), controller.views.records)
    lines = pd.read_csv(tmp_path / "history.csv", keep_default_na=False)
    assert list(lines["status"][:2]) == ["kept", "confirmed"]
    assert lines[["kind", "status", "annotator", "record_a"]][20:].to_numpy().tolist() == [
        ["imported", "set aside", "", "row 2"],
        ["pair", "don't know", "ana", "row 32"],
        ["pair", "changed", "ana", "row 34"],
        ["pair", "withdrawn", "ana", "row 36"],
        ["pair", "undone", "ana", "row 38"],
        ["change", "kept", "ana", "row 34"],
        ["move", "kept", "ana", "row 40"],
    ]


def test_a_group_that_was_not_offered_can_be_chosen_by_its_name(make_desk):
    controller = make_desk(labels=KINDS)
    controller.found(ChoicePrompt(40, ()), "DEAR")
    last = controller.session.answers[-1]
    assert (last.via, last.same, last.i % 3, last.j % 3) == ("choice", True, 1, 1)
    assert [cluster.name for cluster in controller.find_groups("ea")] == [
        name for name in controller.session.names.values() if name != "small"
    ]


def test_two_groups_cannot_share_a_name(make_desk):
    controller = make_desk(labels=KINDS)
    with pytest.raises(InputError, match="Merge the two"):
        controller.name_cluster(int(controller.session.labels()[0]), " Dear")


def test_the_question_follows_what_is_told_to_the_session_directly(make_desk):
    controller = make_desk()
    first = controller.prompt()
    controller.session.tell((first.i, first.j), False)
    assert controller.prompt() != first


def test_each_referral_goes_to_one_person_as_a_second_opinion(make_desk):
    ana = make_desk("ana")
    ben = ana.colleague("ben")
    for pair in ((0, 1), (2, 5)):
        ana.session.tell(pair, True, "model:m")
    ana.refer([Referral(0, 1, "Look."), Referral(2, 5, "Look.")])
    assert [
        (controller.prompt().rows, controller.prompt().remark) for controller in (ana, ben)
    ] == [
        ((0, 1), "Look."),
        ((2, 5), "Look."),
    ]
    ana.answer(ana.prompt(), False)
    assert ana.prompt().remark != "Look." and len(ana.session.answers) == 3
    ana.undo()
    assert ana.prompt().rows == (0, 1)


def test_sizes_are_estimated_from_a_sample_and_exact_on_request(make_desk, monkeypatch):
    monkeypatch.setattr(overview, "_SAMPLED_ROWS", 10)
    controller = make_desk(labels=KINDS)
    assert not controller.overview().is_exact and len(controller.overview().clusters) == 3
    exact = controller.overview(is_exact=True)
    assert [cluster.size for cluster in exact.clusters] == [15, 15, 15]
    assert list(exact.labels[:10]) == list(controller.session.labels(controller.views.sample))


def test_a_merge_names_the_winner_and_leaves_nothing_to_review(make_desk):
    controller = make_desk(labels=KINDS)
    controller.session.tell((1, 2), False)
    controller.place([0, 3], "dear")
    told = controller.merge(*controller.session.labels([2, 1]).tolist())
    assert "“heavy”" in told and told.endswith("the larger one's name, “dear”.")
    assert len(controller.session.pruned.dropped) and not controller.doubts(10)


def test_colleagues_share_a_spot_check_and_see_no_running_figure(seat):
    ana, ben = seat("ana", "ben", mode="choices")
    ana.begin_check(3)
    ben.begin_check(50)
    first, second = ana.prompt(), ben.prompt()
    assert first.rows != second.rows and first.n_left == 3
    ana.answer(first, True)
    assert ben.prompt().rows == second.rows and ben.prompt().n_left == 2
    assert not ana.views.accuracy()
    ana.answer(ana.prompt(), False)
    assert ben.answer(ben.prompt(), False) == "The spot check is finished."
    assert ana.views.accuracy().startswith("Measured on 3 random pairs")
    ana.undo()
    assert ana.prompt().n_left == 1 and not ana.views.accuracy()
