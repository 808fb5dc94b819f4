import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

from activecc import ActiveCCError, LabelOracle, Session

X, y = make_blobs([50, 40, 30, 20], centers=[(0, 0), (9, 0), (0, 9), (9, 9)], random_state=0)


@pytest.fixture
def session():
    return Session(X, random_state=0).run(LabelOracle(y), 25)


def cluster_of(session, kind):
    return int(np.bincount(session.labels()[y == kind]).argmax())


def test_choices_sort_the_rows_and_each_is_one_question_and_one_undo():
    session = Session(X, random_state=0)
    for _ in range(12):
        before, choice = session.labels(), session.ask_choice(3)
        assert len(set(choice.clusters)) == len(choice.examples) <= 3
        session.choose(choice, next((e for e in choice.examples if y[e] == y[choice.row]), None))
    assert (ari(y, session.labels()), session.n_questions) == (1, 12)
    assert all(c.must_link == (y[c.i] == y[c.j]) for c in session.constraints)
    session.undo()
    assert (session.labels() == before).all() and session.n_questions == 11


def test_a_placed_row_stays_though_it_has_answers_and_takes_no_answered_row_along(session):
    row = int(np.bincount(session.constraints.pairs.ravel()).argmax())
    home, target = cluster_of(session, y[row]), cluster_of(session, (y[row] + 1) % 4)
    assert session.place([row], target) == target
    session.run(LabelOracle(y), 20)
    assert session.labels()[row] == cluster_of(session, (y[row] + 1) % 4)
    assert np.mean(session.labels()[y == y[row]] == home) > 0.8


def test_a_new_name_founds_a_cluster_and_a_later_move_overrides(session):
    before, rows = session.labels(), np.flatnonzero(y == 0)[:3]
    founded = session.place(rows, "Odd ones")
    assert founded not in before and session.names == {founded: "Odd ones"}
    session.place(rows[:1], cluster_of(session, 1))
    assert session.labels(rows).tolist() == [cluster_of(session, 1), founded, founded]
    session.undo(), session.undo()
    assert (session.labels() == before).all() and not session.names


def test_a_merge_overrules_answers_and_the_larger_name_wins(session):
    large, small = cluster_of(session, 0), cluster_of(session, 3)
    session.name_cluster(large, "large")
    session.name_cluster(small, "small")
    assert session.merge(small, large) == large
    assert set(session.labels()[np.isin(y, (0, 3))]) == {large}
    assert (session.names, session.absorbed_names) == ({large: "large"}, {"small": "large"})
    session.name_cluster(large, "")
    assert not session.run(LabelOracle(y), 3).names


def test_a_proposed_split_parts_what_a_merge_joined(session):
    merged = session.merge(cluster_of(session, 0), cluster_of(session, 3))
    leaving = session.propose_split(merged)
    assert leaving.tolist() == np.flatnonzero(y == 3).tolist()
    session.separate(leaving)
    assert ari(y, session.labels()) == 1


def test_a_name_follows_most_rows_and_not_the_surest(session):
    session.name_cluster(cluster_of(session, 0), "kept")
    session.separate([int(np.where(y == 0, session.confidence(), 0).argmax())])
    assert session.names == {cluster_of(session, 0): "kept"}


def test_known_labels_name_their_clusters_once(tmp_path):
    known = ["abcd"[kind] if row % 10 == 0 else None for row, kind in enumerate(y)]
    with Session(X, labels=known, path=tmp_path / "j", random_state=0) as session:
        assert [session.names[c] for c in session.labels()] == ["abcd"[kind] for kind in y]
        session.name_cluster(cluster_of(session, 0), "")
    with Session(X, labels=known, path=tmp_path / "j") as again:
        assert sorted(again.names.values()) == ["b", "c", "d"] and again.answers == session.answers


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda s: s.place([], "a"), "at least one row"),
        (lambda s: s.place([1], 99), "no cluster 99"),
        (lambda s: s.place([1], " "), "blank"),
        (lambda s: s.merge(*s.labels([0, 0]).tolist()), "two different"),
        (lambda s: s.separate(s.labels() == s.labels()[0]), "whole cluster"),
        (lambda s: s.choose((1, 2), 2), "Choice"),
        (lambda s: s.name_cluster(0, None), "A name is a text"),
        (lambda s: Session(X, labels=["a"]), "1 labels for 140 rows"),
    ],
)
def test_a_bad_move_names_the_cause_and_records_nothing(act, cause):
    session = Session(X, random_state=0)
    with pytest.raises(ActiveCCError, match=cause):
        act(session)
    assert session.undo() is None


def test_no_choice_leaves_out_a_rows_own_group_because_it_holds_only_copies():
    session = Session(np.tile(np.eye(3), (5, 1)), random_state=0)
    for pair in ((0, 1), (0, 2), (1, 2)):
        session.tell(pair, False)
    assert all(choice.row < 3 for choice in session.ask_choices(9))


def test_naming_is_a_step_that_moves_nothing(session):
    before, cluster = session.labels(), cluster_of(session, 0)
    session.name_cluster(cluster, "first", "ana")
    session.name_cluster(cluster, "second", "ben")
    assert (session.labels() == before).all()
    session.undo("ben")
    assert session.names == {cluster: "first"}


def test_rows_left_out_of_a_proposed_split_stay_and_so_does_the_id(session):
    merged = session.merge(cluster_of(session, 0), cluster_of(session, 3))
    before, proposed = session.labels(), session.propose_split(merged)
    session.separate(proposed[4:])
    assert np.flatnonzero(session.labels() != before).tolist() == proposed[4:].tolist()
    assert set(session.run(LabelOracle(y), 5).labels(proposed[:4])) == {merged}


def test_an_answer_moves_a_row_out_of_a_merged_group(session):
    merged = session.merge(cluster_of(session, 0), cluster_of(session, 3))
    row = np.setdiff1d(np.flatnonzero(y == 3), session.constraints.pairs)[0]
    other = session.constraints.pairs[y[session.constraints.pairs] == 1][0]
    session.tell((row, other), True)
    assert session.labels()[row] == cluster_of(session, 1) != merged


def test_similar_rows_follow_a_move_and_no_others(session):
    merged = session.merge(cluster_of(session, 0), cluster_of(session, 3))
    before = session.labels()
    rows = np.setdiff1d(np.flatnonzero(y == 3), session.constraints.pairs)[:6]
    founded = session.place(rows, "Corner")
    followers = list(session.events[-1].followers)
    assert followers and set(y[followers]) == {3} and cluster_of(session, 0) == merged
    assert set(np.flatnonzero(session.labels() != before)) == {*rows, *followers}
    assert set(session.labels(followers)) == {founded}


@pytest.mark.parametrize("is_accepted", [True, False])
def test_answers_that_join_two_named_groups_become_a_proposal(session, is_accepted):
    first, second = sorted((cluster_of(session, 0), cluster_of(session, 1)))
    for cluster in (first, second):
        session.name_cluster(cluster, f"group {cluster}")
    before, keepers = session.labels(), [step.group.rows[0] for step in session.events[-2:]]
    if session.constraints.relation(*keepers) is False:
        for answer in session.answers:
            if not answer.same and set(before[[answer.i, answer.j]]) == {first, second}:
                session.retract(answer)
    session.tell(keepers, True)
    (proposal,) = session.proposals()
    assert (proposal.kind, proposal.clusters) == ("merge", (first, second))
    assert (session.labels() == before).all() and len(session.names) == 2
    (session.accept if is_accepted else session.decline)(proposal)
    assert len(session.names) == 2 - is_accepted and not session.proposals()
    with pytest.raises(ActiveCCError, match="no longer proposed"):
        session.accept(proposal)


@pytest.mark.filterwarnings("ignore:The answers need more")
@pytest.mark.parametrize("is_accepted", [True, False])
def test_answers_that_part_a_named_group_become_a_proposal(is_accepted):
    session = Session(X, 2, random_state=0)
    for cluster in range(2):
        session.name_cluster(cluster, f"group {cluster}")
    before = session.labels()
    session.run(LabelOracle(y), 20)
    unanswered = np.setdiff1d(np.arange(len(X)), session.constraints.pairs)
    assert (session.labels(unanswered) == before[unanswered]).all()
    assert [proposal.kind for proposal in session.proposals()] == ["split"] * 2
    while proposals := session.proposals():
        (session.accept if is_accepted else session.decline)(proposals[0])
    assert ari(y if is_accepted else before, session.labels()) == 1
    assert session.names == {0: "group 0", 1: "group 1"}


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_known_labels_outrank_an_answer(is_confirmed):
    known = ["abcd"[kind] if row % 10 == 0 else None for row, kind in enumerate(y)]
    session = Session(X, labels=known, random_state=0)
    before, pair = session.labels(), (known.index("a"), known.index("b"))
    session.tell(pair, True)
    if is_confirmed:
        session.confirm(pair)
    assert (session.labels() == before).all() and not session.proposals()
    assert session.pruned.dropped.ml == [tuple(sorted(pair))]


def test_a_name_answers_a_choice_and_can_name_the_rows_own_group():
    session = Session(X, random_state=0)
    choice = session.ask_choice()
    own = int(session.labels()[choice.row])
    assert session.choose_name(choice, "Mine", cluster=own) == own
    choice = session.ask_choice()
    founded = session.choose_name(choice, "Other")
    assert session.names == {own: "Mine", founded: "Other"} and session.n_questions == 2
    assert session.labels()[choice.row] == founded and session.ask_choice().row != choice.row


def test_predict_gives_the_sessions_own_rows_their_labels(session):
    row = int(np.flatnonzero(y == 0)[0])
    session.place([row], cluster_of(session, 1))
    for rows in (slice(None), [row, 5]):
        assert (session.predict(X[rows]) == session.labels()[rows]).all()
        assert (session.predict_proba(X[rows]).argmax(axis=1) == session.labels()[rows]).all()


def test_answers_do_not_drain_one_named_group_into_another():
    points = make_blobs(45, centers=[(0, 0)], random_state=2)[0]
    points += np.tile([(0, 0), (10, 0), (0, 10)], (15, 1))
    session = Session(points, random_state=0)
    for cluster in range(3):
        session.name_cluster(cluster, f"group {cluster}")
    before = session.labels()
    for pair in ((0, 1), (3, 4), (0, 4)):
        session.tell(pair, True)
        session.confirm(pair)
    assert session._state.outcome.drains and (session.labels()[5:] == before[5:]).all()
    (proposal,) = session.proposals()
    assert (proposal.kind, set(proposal.clusters)) == ("merge", set(before[:2]))
    session.decline(proposal)
    assert (session.labels()[5:] == before[5:]).all() and not session.proposals()


def test_what_a_merge_has_overruled_is_not_offered_for_review(session):
    session.merge(cluster_of(session, 0), cluster_of(session, 1))
    overruled = {(a.i, a.j) for a in session.answers if a.overruled}
    assert overruled and not overruled & {(q.i, q.j) for q in session.review(50)}


def test_a_broad_move_draws_no_other_groups_in_at_the_next_answer():
    points, kinds = make_blobs(900, 20, centers=30, cluster_std=7, random_state=0)
    session = Session(points, random_state=0).run(LabelOracle(kinds), 30)
    broad = session.place(np.flatnonzero(kinds < 8), "Broad")
    assert np.mean(session.run(LabelOracle(kinds), 1).labels()[kinds >= 8] == broad) < 0.05


def test_a_few_links_between_two_named_groups_are_a_proposal():
    session = Session(X, 4, random_state=0)
    first, second = sorted(session.labels([np.argmax(y == 0), np.argmax(y == 1)]).tolist())
    before = session.labels()
    for cluster in (first, second):
        session.name_cluster(cluster, f"group {cluster}")
    for pair in [
        *zip(np.flatnonzero(before == first), np.flatnonzero(before == second), strict=False)
    ][:3]:
        session.tell(pair, True)
    assert [(p.kind, p.clusters) for p in session.proposals()] == [("merge", (first, second))]


def test_one_persons_undo_neither_doubles_a_name_nor_takes_anothers(session):
    session.name_cluster(0, "A", "ana")
    session.name_cluster(0, "B", "ben")
    session.name_cluster(1, "A", "cy")
    session.undo("ben")
    fees = session.place([0, 1], "Fees", "ana")
    session.place([5], fees, "ben")
    session.undo("ana")
    assert session.names == {0: "A_2", 1: "A", fees: "Fees"}
