import pytest

from activecc.features.dataset import Dataset, open_source
from activecc.features.options import DataOptions
from activecc.session import Session
from activecc.ui.controller.annotator import AnnotatorController


@pytest.fixture
def seat(shop):
    """A controller on shop.csv for each name, all at one session."""

    def seat(*names, mode="pairs", **settings):
        options = DataOptions(truth="kind", id_column="sku")
        dataset = Dataset(open_source(str(shop), options), options)
        session = Session(dataset.X, random_state=0, **settings)
        first = AnnotatorController(dataset, session, annotator=names[0], mode=mode)
        return first, *map(first.colleague, names[1:])

    return seat
