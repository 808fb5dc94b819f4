import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from activecc.constraints.closure import Closure

ROW = st.integers(0, 9)
STATEMENTS = st.lists(st.tuples(ROW, ROW, st.booleans()).filter(lambda s: s[0] != s[1]), min_size=1)


def everything(closure):
    return (
        list(closure.members.items()),
        closure.group_of,
        closure.conflicting,
        [closure.conflict_in_group_of(row) for row in range(10)],
        [(row, list(linked)) for row, linked in closure.links.adjacency()],
        [(group, list(apart)) for group, apart in closure.sorted_apart().adjacency()],
        [pairs.tolist() for pairs in closure.expand()],
    )


@given(STATEMENTS, st.integers(0, 5))
def test_adding_gives_what_building_anew_does(statements, first):
    pairs, same = np.array(statements)[:, :2], np.array(statements)[:, 2] == 1
    grown = Closure(pairs[:first], same[:first])
    for statement in statements[first:]:
        grown.add(*statement)
    assert everything(grown) == everything(Closure(pairs, same))
