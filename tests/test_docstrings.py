from doctest import SKIP, DocTestParser

import pytest

import activecc

MODULES = [activecc, activecc.experiments, activecc.measures, activecc.plots]


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_every_public_name_has_an_example_that_runs_and_shows_a_value(module):
    def has_example(name):
        parser, text = DocTestParser(), getattr(module, name).__doc__ or ""
        return any(one.want and not one.options.get(SKIP) for one in parser.get_examples(text))

    assert [name for name in module.__all__ if not has_example(name)] == []
