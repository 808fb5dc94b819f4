import sys
from functools import partial

import pytest

from activecc.experiments.speed.measurement import in_fresh_process


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells the peak")
def test_a_fresh_process_has_a_peak_of_its_own():
    length, large = in_fresh_process(partial(eval, "len(b'x' * 2**28)"))
    _, small = in_fresh_process(int)
    assert length == 2**28
    assert large - small == pytest.approx(0.25, abs=0.01)
