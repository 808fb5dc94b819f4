import json

import pytest

from activecc import read_constraints


@pytest.fixture
def read(tmp_path):
    """Read a text, or an object as JSON, from a file of that name."""

    def read(content, name="c.txt", **options):
        if not isinstance(content, str):
            content, name = json.dumps(content), "c.json"
        (tmp_path / name).write_text(content, encoding="utf-8")
        return read_constraints(tmp_path / name, **options)

    return read
