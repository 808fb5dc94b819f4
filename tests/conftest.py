import os

# The suite runs in several processes; threads on top of them only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings
from sklearn.datasets import load_iris, make_blobs
from sklearn.preprocessing import minmax_scale

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def iris():
    X, y = load_iris(return_X_y=True)
    return minmax_scale(X), y


@pytest.fixture
def blobs():
    return make_blobs(120, centers=[(0, 0), (8, 0), (0, 8)], random_state=0)
