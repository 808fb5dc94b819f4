import numpy as np
import pandas as pd
import pytest

from activecc.io import digests
from activecc.io.frames import table_of
from activecc.io.sketches import record_sketches


@pytest.mark.parametrize("recipe", [1, 2])
def test_a_rows_digest_and_sketch_do_not_depend_on_the_rows_beside_it(recipe, monkeypatch):
    rows = pd.DataFrame(
        {
            "text": ["Ann Lee", None, "one two three four", "5", "n/a", "Ann Lee"],
            "mixed": [1, True, 1.0, "1", None, [1]],
            "number": [0.5, 2, np.nan, 2, 2, 7],
        }
    )
    alone = [table_of(rows[n : n + 1]).columns for n in range(len(rows))]
    picked = np.random.default_rng(0).integers(len(rows), size=13_000)
    columns = table_of(rows.iloc[picked]).columns
    monkeypatch.setattr(digests, "_BYTES_AT_ONCE", 1_000_000)
    for of in (lambda some: digests.record_digests(some, recipe), record_sketches):
        assert np.array_equal(of(columns), np.concatenate([*map(of, alone)])[picked])
