"""The closing summary of a command."""

import numpy as np

from activecc._html import percent
from activecc.ui.cli.summary import print_summary, summarise_clusters


def test_a_confidence_is_rounded_once_as_in_the_report(capsys):
    print_summary(summarise_clusters(np.zeros(2, int), np.full(2, 0.95505), {}), as_json=False)
    assert percent(0.95505) == "96%"
    assert "0.96" in capsys.readouterr().out
