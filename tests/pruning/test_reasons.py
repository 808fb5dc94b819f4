"""A contradiction is explained by its chain, however many of its links are dropped."""

from itertools import combinations, pairwise

import networkx as nx
import numpy as np

from activecc import ConstraintSet, PruneResult
from activecc.annotators.votes import Votes
from activecc.constraints.consistent import sift

STATEMENTS = np.array([(*pair, same) for pair in combinations(range(9), 2) for same in (0, 1)])
SHARES = 1 + STATEMENTS[:, 2]


def dropping(constraints, is_dropped):
    is_dropped = np.array(is_dropped, bool)
    return PruneResult(Votes(constraints), 0.9 * is_dropped, ~is_dropped, np.zeros((1, 2)), None)


def test_a_reason_names_the_links_that_are_dropped_too():
    result = dropping(ConstraintSet([(0, 1), (1, 2)], [(0, 2)]), [True, False, True])
    assert list(map(str, result.reasons)) == [
        "must-link 0 = 1 contradicts the chain 0 ≠ 2 = 1, of which 0 ≠ 2 is dropped too",
        "cannot-link 0 ≠ 2 contradicts the chain 0 = 1 = 2, of which 0 = 1 is dropped too",
    ]
    assert result.explain(1).kind == "incoherent"


def test_neither_side_of_a_pair_is_outvoted_by_a_dropped_one():
    result = dropping(ConstraintSet([(0, 1)], [(0, 1)]), [True, True])
    assert str(result.reasons[0]).endswith("the chain 0 ≠ 1, of which 0 ≠ 1 is dropped too")


def contradicts(c, stated):
    """By trying every path between its rows."""
    graph = nx.MultiGraph([(one.i, one.j, {"apart": not one.must_link}) for one in stated])
    paths = nx.all_simple_edge_paths(graph, c.i, c.j)
    return any(sum(graph.edges[e]["apart"] for e in path) == c.must_link for path in paths)


def test_random_sets_get_a_chain_just_where_there_is_one():
    for rng in map(np.random.default_rng, range(150)):
        statements = rng.choice(STATEMENTS, 12, replace=False, p=SHARES / SHARES.sum())
        stated = ConstraintSet.from_pairs(statements[:, :2], statements[:, 2] == 1)
        is_kept = sift(stated.pairs, stated.must_link, np.arange(7))[0]
        for reason in dropping(stated, ~is_kept).reasons:
            c, chain, links = reason.constraint, reason.chain, reason.clashes
            assert (reason.kind == "conflict") == contradicts(c, stated)
            if reason.kind == "conflict":
                assert (chain[0], chain[-1]) == (c.i, c.j) and len(set(chain)) == len(chain)
                assert [sorted(step) for step in pairwise(chain)] == [[n.i, n.j] for n in links]
                assert sum(not link.must_link for link in links) == c.must_link
