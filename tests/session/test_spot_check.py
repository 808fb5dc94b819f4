"""A spot check measures the clusters as they were, whatever happens to the session meanwhile."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics.cluster import pair_confusion_matrix

from activecc import ActiveCCError, ConstraintSet, LabelOracle, Session, open_session
from activecc.experiments.people import make_people

X, y = make_blobs(90, centers=[(0, 0), (4, 0), (0, 4)], cluster_std=1.3, random_state=0)


def truly(truth, labels):
    (_, false), (missed, found) = pair_confusion_matrix(truth, labels)
    return found / (found + false), found / (found + missed)


def answer(session, questions, truth=y, annotator=None):
    for question in questions:
        session.tell(question, bool(truth[question.i] == truth[question.j]), annotator)


def figures(session):
    accuracy = session.accuracy()
    return accuracy.precision, accuracy.recall, accuracy.n_judged


@pytest.fixture
def session():
    return Session(X, 3, random_state=0)


def test_it_measures_the_clusters_from_before_its_answers(session):
    before = session.labels()
    assert session.accuracy() is None
    questions = session.spot_check(60)
    assert len({(q.i, q.j) for q in questions}) == 60 and {q.p_same for q in questions} == {0.5}
    assert session.accuracy() is None and (session.labels() == before).all()
    answer(session, questions)
    accuracy = session.accuracy()
    for share, truth in zip((accuracy.precision, accuracy.recall), truly(y, before), strict=True):
        assert share.low < truth < share.high < share.low + 0.35
    assert accuracy.changed == pytest.approx((session.labels() != before).mean()) != 0
    assert f"for about {accuracy.changed:.0%} of the rows" in str(accuracy)
    measured = figures(session)
    session.merge(*np.unique(session.labels())[:2].tolist())
    assert figures(session) == measured and session.accuracy().changed > 0.25


def test_on_a_few_rows_it_asks_all_new_pairs_and_is_exact():
    truth, session = np.array([0, 1, 0, 1, 1, 1, 0]), Session(X[:7], 2, random_state=0)
    session.tell((0, 1), False)
    session.tell((0, 2), True)
    for n_questions in (19, 0):
        expected, questions = truly(truth, session.labels()), session.spot_check(100)
        assert len(questions) == n_questions
        answer(session, questions, truth)
        for share, exact in zip(figures(session), expected, strict=False):
            assert share.low == share.estimate == share.high == pytest.approx(exact)
        assert "Measured on all pairs" in str(session.accuracy())
    assert "all pairs" in str(session.accuracy()) and "not changed" in str(session.accuracy())


def test_one_cluster_misses_nothing_and_single_rows_join_nothing():
    whole = Session(X, 1, random_state=0, error_rate=0.3)
    single = Session(X[:6], labels=list("abcdef"), random_state=0)
    for session in whole, single:
        answer(session, session.spot_check(3), np.zeros(90))
    assert whole.accuracy().recall.low == 1 > whole.accuracy().precision.low
    assert single.accuracy().recall.high == 0 and "no two rows share" in str(single.accuracy())


def test_it_is_resumed_undone_revised_and_ended(tmp_path):
    with Session(X, 3, path=tmp_path / "j", random_state=0) as session:
        questions = session.spot_check(20)
        answer(session, questions[:8])
        session.tell(questions[8], None)
        measured = figures(session)
    with Session(X, path=tmp_path / "j") as session:
        assert figures(session) == measured
        assert (
            "leaves out 1 undecided pair" in str(session.accuracy())
            and session.accuracy().n_left == 11
        )
        assert session.spot_check(20) == session.ask_batch(50) == questions[9:]
        session.undo()
        assert session.ask() == questions[8]
        session.revise(questions[0], not session.answers[0].same)
        assert figures(session) != measured
        session.undo()
        session.end_spot_check()
        answer(session, questions[9:10])
        assert figures(session) == measured and not session.spot_questions
    with Session(X, path=tmp_path / "j") as session:
        assert session.accuracy().n_left == 0
        session.undo(), session.undo()
        assert session.spot_questions == questions[8:]
        assert len(session.spot_check(5)) == 5 and figures(session) == measured


def test_a_team_shares_it_and_a_language_model_has_no_part_in_it(session):
    first, second, *_ = session.spot_check(10)
    assert session.ask("ana") == first and session.ask("ben", avoid=[first.i, first.j]) == second
    assert first not in [session.ask("model:m"), *session.ask_batch(3, "model:m")]
    session.tell(first, True, "model:m")
    assert session.accuracy() is None and session.ask("ana") == first
    for name, same, n_judged in ("ana", True, 1), ("ben", False, 0), ("cy", False, 1):
        session.tell(first, same, name)
        assert getattr(session.accuracy(), "n_judged", 0) == n_judged


def test_it_keeps_to_the_askable_rows_and_takes_no_import_on_trust():
    given = ConstraintSet.from_pairs([(0, 2)], [True])
    session = Session(X, 3, constraints=given, askable=range(0, 12, 2), random_state=0)
    expected, questions = truly(y[:12:2], session.labels()[:12:2]), session.spot_check(50)
    assert len(questions) == 15
    answer(session, questions)
    assert session.accuracy().precision.estimate == pytest.approx(expected[0])
    assert "of the 6 rows that may be asked about" in str(session.accuracy())


@pytest.mark.filterwarnings("ignore:The data has changed")
def test_it_follows_its_rows_through_changes_of_the_data(tmp_path):
    with Session(X[:80], 3, path=tmp_path / "j", random_state=0) as session:
        questions = session.spot_check(30)
        answer(session, questions[:20])
        session.to_frame()
        measured, changed = figures(session), session.accuracy().changed
    with Session(X[::-1], path=tmp_path / "j") as session:
        assert figures(session) == measured
        assert session.accuracy().changed == pytest.approx((80 * changed + 10) / 90)
        left = [(89 - q.j, 89 - q.i) for q in questions[20:]]
        assert [(q.i, q.j) for q in session.spot_questions] == left
    with Session(X[20:], path=tmp_path / "j") as session:
        assert session.accuracy().n_judged == sum(q.i >= 20 for q in questions[:20])
        assert session.accuracy().changed >= 20 / 80


def test_sub_groups_have_a_check_of_their_own(tmp_path):
    with Session(X, 2, path=tmp_path / "j", random_state=0) as session:
        inner = session.refine(0)
        truth = y[session.labels() == 0]
        questions = inner.spot_check(8)
        inner.run(LabelOracle(truth), 5)
        measured = figures(inner)
    with Session(X, path=tmp_path / "j") as session:
        inner = session.refine(0)
        assert figures(inner) == measured and inner.spot_questions == questions[5:]
        assert session.accuracy() is None and not session.spot_questions


def test_a_bad_size_and_a_damaged_check_are_refused(tmp_path):
    with Session(X, 3, path=(path := tmp_path / "j"), random_state=0) as session:
        with pytest.raises(ActiveCCError, match="n must be a whole number"):
            session.spot_check(0)
        session.spot_check(5)
    path.write_text(path.read_text().replace('"strata":', '"strata":[],"was":'))
    with pytest.raises(ActiveCCError, match="do not fit its strata"):
        Session(X, path=path)


def test_among_duplicates_it_looks_between_neighbouring_things():
    frame, truth = make_people(400)
    session = open_session(frame, duplicates=True).run(LabelOracle(truth), 10)
    labels, questions = session.labels(), session.spot_check(100)
    check = session.events[-1]
    assert sum(stratum.size for stratum in check.strata) == 400 * 399 // 2 - 10
    linked = set(map(frozenset, labels[session._state.model.neighbours()].tolist()))
    for i, j, stratum in check.pairs:
        is_near = labels[i] == labels[j] or {labels[i], labels[j]} in linked
        assert is_near == (stratum < len(check.strata) - 1)
    assert len(questions) == 100 > 10 * sum(n == len(check.strata) - 1 for *_, n in check.pairs)
