import sys
from types import SimpleNamespace

import numpy as np
import pytest

from activecc import ActiveCCError
from activecc.experiments.speed import kmeans
from activecc.features.bundled import BUNDLED_FOLDER


def test_a_fits_least_time_is_shared_among_its_iterations(monkeypatch):
    # Three rounds of KMeans and our three, on each kind of data.
    seconds = iter([8, 12, 90, 20, 4, 90, 16, 90, 90, 90, 90, 90] * 2)
    monkeypatch.setattr(kmeans, "timed", lambda _: (next(seconds), SimpleNamespace(n_iter_=4)))
    assert [tuple(one) for one in kmeans.time_per_iteration(100, 5)] == [
        (f"{name} iteration, {data} / KMeans", ours, 1, "s")
        for data in ("blobs", "overlapping")
        for name, ours in {"COPKMeans": 3, "PCKMeans": 4, "MPCKMeans": 5}.items()
    ]


def test_the_peer_gets_the_same_work_if_it_is_installed(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, kmeans.PEER, None)
    assert list(kmeans.time_against_peer(None)) == []
    fits = []

    def peer(k):
        return SimpleNamespace(fit=lambda X, ml, cl: fits.append((k, X.shape, len(ml + cl))))

    monkeypatch.setitem(sys.modules, kmeans.PEER, SimpleNamespace(PCKMeans=peer))
    (found,) = kmeans.time_against_peer(BUNDLED_FOLDER / "glass.csv")
    assert found.what == "PCKMeans fit, glass / the peer's"
    assert fits == [(6, (214, 9), 200)] * 3
    with pytest.raises(ActiveCCError, match="does not exist"):
        list(kmeans.time_against_peer(tmp_path / "none.csv"))


def test_the_peers_import_leaves_numpys_error_handling_as_it_was(monkeypatch, tmp_path):
    (tmp_path / "strict_peer.py").write_text(
        "import numpy\nfrom activecc import PCKMeans\nnumpy.seterr('raise')\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(kmeans, "PEER", "strict_peer")
    with np.errstate(under="ignore"):
        assert len(list(kmeans.time_against_peer(BUNDLED_FOLDER / "glass.csv"))) == 1
        assert np.geterr()["under"] == "ignore"
