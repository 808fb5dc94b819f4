import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from activecc import ActiveCCError, ConstraintSet, COPKMeans, informativeness


class NeedsPairs:
    def fit(self, X, ml, cl):
        self.labels_ = KMeans(3, random_state=0).fit_predict(X)


def test_value_worked_out_on_paper():
    X, labels = np.zeros((4, 1)), ["a", "a", "b", "b"]
    cs = ConstraintSet(ml=[(0, 1), (1, 2)], cl=[(0, 3), (2, 3), (1, 3)])
    assert informativeness(X, cs, labels) == 0.4
    assert informativeness(X, cs, labels, per_constraint=True).tolist() == [0, 1, 0, 1, 0]
    assert informativeness(X, ConstraintSet(), labels) == 0


@pytest.mark.parametrize(
    "model",
    [
        COPKMeans(3, random_state=0),
        KMeans(3, random_state=0),
        NeedsPairs(),
        make_pipeline(StandardScaler(), COPKMeans(3, random_state=0)),
    ],
)
def test_a_copy_is_fitted_without_the_constraints(blobs, model):
    X, y = blobs
    true = ConstraintSet.from_labels([*y[:10], *[None] * 110])
    assert informativeness(X, true, model) == 0
    assert informativeness(X, ConstraintSet(ml=true.cl, cl=true.ml), model) == 1
    assert not hasattr(model, "labels_")


@pytest.mark.parametrize(("labels", "cause"), [([0, 1], "3 rows"), ([0, None, 1], "row 1")])
def test_bad_labels_name_the_cause(labels, cause):
    with pytest.raises(ActiveCCError, match=cause):
        informativeness(np.zeros((3, 1)), ConstraintSet([(0, 1)]), labels)
