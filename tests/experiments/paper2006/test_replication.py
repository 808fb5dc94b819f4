import numpy as np
import pandas as pd
import pytest

from activecc import ActiveCCError
from activecc.experiments import Replication, replicate
from activecc.experiments.paper2006.replication import PAPER


def test_a_small_run_is_near_the_paper():
    result = replicate(12, n_starts=6)
    assert len(result.trials) == 4 * 12 * 4
    assert (
        result.trials.groupby(["data", "algorithm", "start"])["unconstrained"].nunique().max() == 1
    )
    assert (result.accuracy()["mean"] - PAPER["accuracy"]["mean"]).abs().max() < 3
    assert (result.informativeness()["CKM"] - PAPER["informativeness"]["CKM"]).abs().max() < 0.1
    by_table_1 = result.accuracy()["mean"] - result.accuracy()["unconstrained"]
    assert result.gain()["CKM"].tolist() == pytest.approx(by_table_1.tolist())


def test_prediction_does_not_credit_a_measure_with_the_start():
    start, within = np.repeat([0, 1], 3), np.tile([0, 1, 2], 2)
    trials = pd.DataFrame(
        {
            "data": "d",
            "algorithm": "CKM",
            "start": start,
            "gain": 10 * start + within,
            "informativeness": 10 * start - within,
            "strict": start,
            "graded": within,
            "local": within**2,
        }
    )
    found = Replication(trials).prediction().iloc[0]
    assert found[["informativeness", "graded", "local"]].tolist() == pytest.approx([-1, 1, 1])
    assert np.isnan(found["strict"])


def test_more_starts_than_sets_are_refused():
    with pytest.raises(ActiveCCError, match="starts"):
        replicate(2, n_starts=3)
