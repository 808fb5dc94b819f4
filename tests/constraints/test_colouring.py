from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from activecc import GaveUpError, InfeasibleError
from activecc.constraints.colouring import colour


def is_proper(graph, colours, k):
    in_range = all(0 <= colours[node] < k for node in graph)
    return in_range and all(colours[u] != colours[v] for u, v in graph.edges)


@given(st.lists(st.booleans(), min_size=21, max_size=21), st.integers(1, 4))
def test_agrees_with_trying_every_colouring(chosen, k):
    graph = nx.Graph(e for e, keep in zip(combinations(range(7), 2), chosen, strict=True) if keep)
    if any(is_proper(graph, colours, k) for colours in product(range(k), repeat=7)):
        assert is_proper(graph, colour(graph, k), k)
    else:
        with pytest.raises(InfeasibleError):
            colour(graph, k)


@pytest.mark.parametrize(
    ("graph", "k", "reason"),
    [
        (nx.complete_graph(30), 29, "all be apart"),
        (nx.cycle_graph(1_001), 2, "odd"),
        (nx.mycielski_graph(5), 4, "cannot be kept apart"),  # needs five colours, with no triangle
        (nx.Graph([(3, 3)]), 5, "within one group"),
    ],
)
def test_proofs(graph, k, reason):
    with pytest.raises(InfeasibleError, match=reason):
        colour(graph, k)


def test_giving_up_is_not_a_proof():
    with pytest.raises(GaveUpError, match="may still exist"):
        colour(nx.mycielski_graph(6), 5, max_steps=50)


@pytest.mark.parametrize(("k", "degree"), [(3, 6), (3, 30), (5, 9), (7, 60)])
def test_finds_a_hidden_colouring(k, degree):
    pairs = np.random.default_rng(0).integers(300, size=(150 * degree, 2))
    graph = nx.Graph(pairs[pairs[:, 0] % k != pairs[:, 1] % k].tolist())
    assert is_proper(graph, colour(graph, k), k)


def test_a_proper_hint_is_kept():
    hint = {node: (node + 1) % 3 for node in range(9)}
    assert colour(nx.cycle_graph(9), 3, hint=hint) == hint
