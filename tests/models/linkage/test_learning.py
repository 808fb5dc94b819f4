"""What answers and a person's decisions do."""

import numpy as np
import pandas as pd
import pytest

from activecc import ConstraintSet, open_session
from activecc.errors import ActiveCCWarning, InputError
from activecc.experiments.people import make_people
from activecc.features.bundled import bundled_frame
from activecc.measures.pairwise import pair_scores
from activecc.models.linkage import coherence

FRAME, TRUTH = make_people(800, 5)


def right(i, j):
    return bool(TRUTH[i] == TRUTH[j])


def careless(truth, seed):
    def answer(i, j):
        return bool((truth[i] == truth[j]) != (np.random.default_rng([seed, i, j]).random() < 0.1))

    return answer


@pytest.fixture
def session():
    return open_session(FRAME, duplicates=True)


def largest(session):
    labels = session.labels()
    return np.flatnonzero(labels == np.bincount(labels).argmax())


def test_matches_come_up_at_once_and_the_answers_teach_more_than_themselves(session):
    before = session.labels()
    session.run(right, 20)
    assert sum(answer.same for answer in session.answers[:6]) >= 2
    unasked = np.setdiff1d(np.arange(len(TRUTH)), session.constraints.pairs)
    scores = [pair_scores(TRUTH[unasked], ids[unasked]).f1 for ids in (before, session.labels())]
    assert scores[1] > scores[0]
    assert not len(session.pruned.dropped)


def test_no_pair_is_asked_twice_nor_one_that_is_settled(session):
    for _ in range(40):
        question = session.ask()
        assert session.constraints.relation(question.i, question.j) is None
        session.tell(question, right(question.i, question.j))


def test_a_question_that_would_clash_with_an_answer_is_less_coherent(session):
    a, b, c = largest(session)[:3].tolist()
    session.tell((a, c), False)
    far = np.flatnonzero(np.bincount(TRUTH)[TRUTH] == 1)[:2].tolist()
    parallel, other = session._state.selector().describe([(b, c), tuple(far)])
    assert parallel.coherence < 0.5 < 0.99 < other.coherence


def test_the_advice_is_to_stop_once_little_is_left_to_gain(session):
    assert not session.advice().stop
    while not session.advice().stop:
        session.run(right, 5)
    assert 20 <= session.n_questions <= 80
    assert pair_scores(TRUTH, session.labels()).f1 > 0.98


def test_a_tiny_table_needs_few_answers():
    frame, truth = make_people(12, 5)
    session = open_session(frame, duplicates=True).run(lambda i, j: bool(truth[i] == truth[j]), 5)
    assert session.advice().stop


def test_a_row_with_very_many_answers_costs_work_in_proportion(monkeypatch):
    sizes, overlaps = [], coherence.overlaps

    def counted(*arguments):
        sizes.append((found := overlaps(*arguments)).data.size + len(arguments[3]))
        return found

    monkeypatch.setattr(coherence, "overlaps", counted)
    hub = ConstraintSet(cl=[(0, row) for row in range(1, 700) if not right(0, row)])
    open_session(FRAME, duplicates=True, constraints=hub).labels()
    assert 0 < max(sizes) < 200


def test_a_row_has_one_partner_in_each_list_unless_a_person_says_otherwise():
    frame = FRAME.assign(shop=np.arange(len(FRAME)) % 3)
    session = open_session(frame, source_column="shop").run(lambda i, j: False, 1)
    assert not session.to_frame().duplicated(["cluster", "shop"]).any()
    assert np.bincount(session.labels()).max() == 3
    session.tell((0, 3), True)
    assert session.labels()[0] == session.labels()[3]


def test_a_binding_answer_on_an_odd_pair_teaches_no_more_than_another():
    results = []
    for confirms in (False, True):
        session = open_session(FRAME[:60], duplicates=True)
        session.tell((0, 1), True)
        if confirms:
            session.confirm((0, 1))
        results.append(session._state.model.fit.weights.mean)
    assert results[1] == pytest.approx(results[0])


def test_a_person_may_say_that_copies_differ():
    session = open_session(pd.concat([FRAME[:100], FRAME[:1]]), duplicates=True)
    assert session.labels()[0] == session.labels()[-1]
    session.tell((0, 100), False)
    assert session.labels()[0] != session.labels()[-1]


@pytest.mark.parametrize("step", ["separate", "place"])
def test_a_row_that_is_moved_goes_alone_and_for_good(session, step):
    moved, *rest = largest(session)
    home, single = session.labels(rest)[0], np.flatnonzero(np.bincount(session.labels()) == 1)[0]
    new = session.separate([moved]) if step == "separate" else session.place([moved], int(single))
    for _ in range(2):
        assert session.labels([moved, *rest]).tolist() == [new] + [home] * len(rest)
        session.run(right, 3)


def test_an_undo_and_a_reopened_journal_give_the_same_result(tmp_path):
    def shown(session):
        return session.labels().tolist(), session.confidence().tolist(), session.ask()

    with open_session(FRAME, duplicates=True, journal=tmp_path / "j.jsonl") as session:
        session.run(right, 4).separate(largest(session)[:1])
        seen = shown(session.run(right, 2))
        session.run(right, 1).undo()
        assert shown(session)[:2] == seen[:2]
    with open_session(FRAME, journal=tmp_path / "j.jsonl") as session:
        assert shown(session) == seen


def test_things_keep_their_ids_when_the_rows_are_reordered_and_added_to(tmp_path):
    with open_session(FRAME[:700], duplicates=True, journal=tmp_path / "j.jsonl") as session:
        before = session.run(right, 5).labels()
    with pytest.warns(ActiveCCWarning, match="changed"):
        session = open_session(FRAME[::-1], journal=tmp_path / "j.jsonl")
    with session:
        assert (session.labels()[::-1][:700] == before).all()
        after = session.run(right, 1).labels()[::-1]
    both = pd.DataFrame({"before": before, "after": after[:700]}).drop_duplicates()
    unchanged = both[
        ~(both.duplicated("before", keep=False) | both.duplicated("after", keep=False))
    ]
    assert len(unchanged) > 400
    assert (unchanged["before"] == unchanged["after"]).all()
    is_new_thing = ~np.isin(TRUTH, TRUTH[:700])
    assert np.isin(after[is_new_thing], before).mean() < 0.05
    # The ids are in each state of the model, but the snapshot holds them once.
    with open_session(FRAME[::-1], journal=tmp_path / "j.jsonl") as session:
        snapshot = session.run(right, 6).journal.snapshot_file
    assert len(np.load(snapshot)["tickets"]) == len(FRAME)


@pytest.mark.parametrize(
    "setting", [{"n_clusters": 3}, {"metric": "cosine"}, {"clusterer": "pckmeans"}]
)
def test_settings_for_classes_are_refused(setting):
    with pytest.raises(InputError, match=r"[Dd]uplicates"):
        open_session(FRAME[:20], duplicates=True, **setting)


@pytest.mark.slow
def test_schools_are_matched_well_also_with_a_tenth_of_the_answers_wrong():
    frame = bundled_frame("schools")
    truth = pd.factorize(frame.pop("label"))[0]
    flawless = open_session(frame, duplicates=True)
    assert pair_scores(truth, flawless.labels()).f1 > 0.88
    flawless.run(lambda i, j: bool(truth[i] == truth[j]), 100)
    assert pair_scores(truth, flawless.labels()).f1 > 0.97
    assert not len(flawless.pruned.dropped)
    misled = open_session(frame, duplicates=True).run(careless(truth, 0), 100)
    assert pair_scores(truth, misled.labels()).f1 > 0.95


@pytest.mark.slow
def test_slips_on_unlike_pairs_are_set_aside_once_nothing_else_is_left_to_ask():
    frame, truth = make_people(200, 5)
    session = open_session(frame, duplicates=True).run(careless(truth, 0), 150)
    said, dropped = session.constraints, session.pruned.is_dropped
    is_wrong = np.equal(*truth[said.pairs].T) != said.must_link
    assert dropped[is_wrong].mean() > 0.7
    assert dropped[~is_wrong].mean() < 0.03
