"""A pytest plug-in for the examples in docstrings. A conftest.py here would not reach them."""

from importlib import import_module

import pytest


def pytest_ignore_collect(collection_path, config):
    """Leave modules without an example unimported: some need an optional extra."""
    in_package = collection_path.is_relative_to(config.rootpath / "activecc")
    if in_package and collection_path.suffix == ".py":
        return ">>> " not in collection_path.read_text(encoding="utf-8") or None
    return None


def pytest_collectstart(collector):
    """Import as a user does. pytest's own way runs a module again that its package has imported."""
    if isinstance(collector, pytest.Module) and collector.nodeid.startswith("activecc/"):
        import_module(
            collector.nodeid.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        )


@pytest.fixture(autouse=True)
def example_folder(request):
    """Run each example in an empty folder, so that it may write files."""
    if isinstance(request.node, pytest.DoctestItem):
        folder, monkeypatch = map(request.getfixturevalue, ("tmp_path", "monkeypatch"))
        monkeypatch.chdir(folder)
        monkeypatch.setenv("ACTIVECC_CACHE", str(folder / "cache"))
