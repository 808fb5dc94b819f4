import numpy as np
import pytest

from activecc.models.linkage.agglomeration import Rules, agglomerate
from activecc.models.linkage.links import Links

NONE = np.empty((0, 2), int)


def rules(n_rows, together=NONE, apart=NONE, marks=None):
    marks = np.zeros(n_rows, int) if marks is None else np.array(marks)
    return Rules(np.array(together), np.array(apart), marks)


def groups(labels):
    return sorted(np.flatnonzero(labels == label).tolist() for label in np.unique(labels))


def two_triangles(between):
    """Each is sure of itself, and all nine pairs between them have these odds."""
    pairs = np.column_stack(np.triu_indices(6, 1))
    return pairs, np.where(np.equal(*(pairs < 3).T), 5.0, between)


def test_a_must_link_ties_both_whole_parts():
    tree = agglomerate(*two_triangles(-4), rules(6, together=[(0, 5)]))
    assert groups(tree.parts) == [[0, 1, 2], [3, 4, 5]]
    assert groups(tree.clusters) == [[0, 1, 2, 3, 4, 5]]


def test_a_cannot_link_cuts_at_the_weakest_join():
    assert len(groups(agglomerate(*two_triangles(2), rules(6)).clusters)) == 1
    tree = agglomerate(*two_triangles(2), rules(6, apart=[(0, 5)]))
    assert groups(tree.clusters) == [[0, 1, 2], [3, 4, 5]]


def test_one_look_alike_does_not_chain_two_things():
    pairs, odds = two_triangles(1)
    is_candidate = (odds > 1) | (pairs == (2, 3)).all(axis=1)
    tree = agglomerate(pairs[is_candidate], odds[is_candidate], rules(6))
    assert groups(tree.clusters) == [[0, 1, 2], [3, 4, 5]]


def test_a_row_takes_its_best_partner_and_leaves_the_other_to_the_next():
    pairs, odds = np.array([(0, 2), (1, 2), (1, 3)]), np.array([5.0, 4, 1])
    tree = agglomerate(pairs, odds, rules(4, marks=[2, 2, 4, 4]))
    assert groups(tree.clusters) == [[0, 2], [1, 3]]


def test_a_long_chain_of_copies_takes_few_rounds():
    pairs = np.column_stack([np.arange(4_999), np.arange(1, 5_000)])
    tree = agglomerate(pairs, np.full(len(pairs), 20.0), rules(5_000))
    assert len(groups(tree.clusters)) == 1
    assert len(tree.rounds) < 200


@pytest.mark.parametrize("seed", range(20))
def test_all_rules_hold_whatever_the_odds_and_the_links_count_each_pair_once(seed):
    rng = np.random.default_rng(seed)
    truth, pairs = rng.integers(8, size=30), np.column_stack(np.triu_indices(30, 1))
    said = pairs[rng.random(len(pairs)) < 0.06]
    same = np.equal(*truth[said].T)
    marks = np.zeros(30, int)
    marks[np.unique(truth, return_index=True)[1][:4]] = 1
    odds, given = rng.normal(0.5, 3, len(pairs)), Rules(said[same], said[~same], marks)
    links = Links(np.arange(30), pairs, odds, np.zeros(len(pairs)), given)
    clusters = links.dendrogram.clusters

    assert (np.equal(*clusters[said].T) == same).all()
    assert len(set(clusters[marks > 0])) == 4
    assert (links.is_joined[links.link_of] == np.equal(*clusters[pairs].T)).all()
    assert (np.bincount(links.link_of) == links.reach)[links.is_joined].all()


def test_the_doubt_of_a_join_falls_on_the_smaller_side():
    pairs = np.column_stack(np.triu_indices(4, 1))
    odds = np.where(pairs[:, 1] == 3, 0.5, 5.0)
    confidence = Links(np.arange(4), pairs, odds, np.zeros(6), rules(4)).confidence()
    assert confidence[:3].min() > 0.99
    assert confidence[3] == pytest.approx(1 / (1 + np.exp(-0.5)))
