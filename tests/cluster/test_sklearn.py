import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import check_estimator

import activecc
from activecc.experiments import random_constraints

NAMES = ["COPKMeans", "PCKMeans", "MKMeans", "MPCKMeans", "CommitteeClustering"]


@pytest.mark.parametrize(
    ("name", "options"),
    [(name, {}) for name in NAMES] + [("MPCKMeans", {"form": "full", "per_cluster": True})],
)
def test_passes_check_estimator(name, options):
    results = check_estimator(getattr(activecc, name)(**options), on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert failed == {}


@pytest.mark.parametrize("name", NAMES)
def test_a_pipeline_passes_constraints_through(name, iris):
    (X, y), model = iris, getattr(activecc, name)(3, random_state=0)
    cs = random_constraints(y, 150, 0)
    expected = clone(model).fit_predict(scale(X), constraints=cs)
    assert not np.array_equal(expected, clone(model).fit_predict(scale(X)))
    pipeline = Pipeline([("scale", StandardScaler()), ("cluster", model)])
    assert np.array_equal(pipeline.fit_predict(X, cluster__constraints=cs), expected)
    with config_context(enable_metadata_routing=True):
        model.set_fit_request(constraints=True)
        assert np.array_equal(pipeline.fit(X, constraints=cs)[-1].labels_, expected)
