import numpy as np

from activecc.experiments.people import make_people


def test_a_seed_gives_one_table():
    first, again, other = (make_people(300, seed)[0] for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other) and len(first) == 300


def test_no_column_tells_the_people_apart():
    frame, truth = make_people(5_000)
    sizes = np.bincount(truth)
    assert sizes.max() == 6 and 0.65 < np.mean(sizes == 1) < 0.75
    for _, column in frame.items():
        has = column.notna()
        assert column.groupby(truth).nunique().max() > 1 and not has.all()
    homes = frame.assign(person=truth).groupby(["surname", "address"])["person"].nunique()
    assert np.mean(homes > 1) > 0.1
