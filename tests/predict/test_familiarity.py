"""None of these."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from activecc import ActiveCCError, Session, load_dataset, load_model, open_session
from activecc.features.bundled import bundled_frame
from activecc.predict.familiarity import Familiarity, pick_examples


@pytest.fixture(scope="module")
def banking():
    """A model of five intents, their other texts, and those of five more intents."""
    frame = bundled_frame("banking10")
    is_known = frame["label"].isin(frame["label"].unique()[::2])
    is_old = is_known & (np.arange(len(frame)) % 4 > 0)
    session = open_session(frame["text"][is_old], labels=frame["label"][is_old])
    return session, session.model(), frame[is_known & ~is_old], frame[~is_known]


def test_texts_of_other_intents_are_refused(banking):
    _, model, own, others = banking
    assert (model.predict(others["text"]) == -1).mean() > 0.62
    assert (model.predict(own["text"]) == -1).mean() <= 0.12
    assert (model.place(own["text"])["cluster_name"] == own["label"]).mean() > 0.8


def test_a_stranger_that_must_be_placed_has_a_low_confidence(banking):
    session, model, own, _ = banking
    texts = ["Give me a recipe for lasagne", "", "天气怎么样", "card zebra quantum violin mango"]
    placed = model.place(texts, threshold=0)
    assert (placed["cluster"] >= 0).all() and (placed["confidence"] < 0.3).all()
    assert model.place(own["text"])["confidence"].median() > 0.7
    assert (session.predict(texts) >= 0).all() and (session.predict(texts, 0.5) == -1).all()


def test_a_bare_text_is_not_taken_for_a_file(banking):
    with pytest.raises(ActiveCCError, match="put it in a list"):
        banking[1].predict("My phone was stolen. " * 50)


def test_confidence_among_many_groups_is_near_the_share_that_is_right():
    X, y = make_blobs(260, n_features=40, centers=20, cluster_std=5, random_state=0)
    placed = Session(X[:160], labels=y[:160]).model().place(X[160:], threshold=0)
    right = (placed["cluster_name"] == y[160:].astype(str)).mean()
    assert (placed["confidence"] / placed["familiarity"]).mean() > right - 0.12


def test_the_threshold_is_adjustable_and_saved(banking, tmp_path):
    session, _, _, others = banking
    model = session.model()
    refused = [(model.predict(others["text"], t) == -1).sum() for t in (0, 0.2, 0.5, 0.9)]
    assert 0 == refused[0] < refused[1] < refused[2] < refused[3]
    model.threshold = 0.9
    model.save(tmp_path / "m.model")
    assert (load_model(tmp_path / "m.model").predict(others["text"]) == -1).sum() == refused[3]
    for wrong in (50, -0.1, float("nan"), "high"):
        with pytest.raises(ActiveCCError, match="from 0 to 1"):
            model.predict(["a"], wrong)


def test_other_digits_are_refused():
    X, y = load_dataset("digits")
    is_old = (y < 5) & (np.random.default_rng(0).random(len(y)) < 0.4)
    refused = Session(X[is_old], labels=y[is_old]).model().predict(X) == -1
    assert refused[y >= 5].mean() > 0.8 and refused[(y < 5) & ~is_old].mean() < 0.12


def test_groups_far_apart_lose_few_rows_and_no_column_hides_behind_a_large_unit():
    X, y = make_blobs(1200, centers=[(0, 0), (30, 0), (0, 30)], random_state=0)
    X *= (1, 10_000)
    model = Session(X[:200], labels=y[:200]).model()
    assert (model.predict(X[200:]) == -1).mean() < 0.05
    assert list(model.predict([[15, 0], [-1e9, 1e9]])) == [-1, -1]


def test_copies_of_the_labelled_rows_do_not_make_new_ones_strange():
    X, y = make_blobs(300, n_features=20, centers=3, random_state=0)
    model = Session(np.tile(X[:90], (3, 1)), labels=np.tile(y[:90], 3)).model()
    assert (model.predict(X[90:]) == -1).mean() < 0.12


def test_the_blocked_score_is_the_plain_formula():
    X, y = make_blobs(40, centers=3, random_state=0)
    fitted = Familiarity.fit(X / 4, y, dict(enumerate(np.bincount(y))))
    examples, new = fitted.examples.astype(float), np.array([0.3, 0.6])
    K = np.exp(-((examples[:, None] - examples) ** 2).sum(axis=2)) + 0.02 * np.eye(40)
    k, groups = np.exp(-((examples - new) ** 2).sum(axis=1)), np.sort(y)
    strangeness = min(
        np.log(1.02 - k[own] @ np.linalg.solve(K[own][:, own], k[own]))
        - k @ np.linalg.solve(K, own)
        - offset
        for own, offset in zip((groups == g for g in range(3)), fitted.offsets, strict=True)
    )
    expected = 1 / (1 + np.exp((strangeness - fitted.cut) / fitted.width))
    assert fitted(new[None])[0] == pytest.approx(expected, rel=0.01)


def test_examples_are_bounded_and_keep_small_groups_whole():
    labels = np.r_[np.arange(100_000) % 40, [77] * 3]
    chosen = pick_examples(labels)
    assert 2_900 < len(chosen) <= 3_000 and (labels[chosen] == 77).sum() == 3
