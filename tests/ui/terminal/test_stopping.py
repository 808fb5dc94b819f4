import os
import signal

import pytest

from activecc.ui.terminal.stopping import patient_signals


def test_only_a_third_interrupt_breaks_off(capfd):
    before = signal.getsignal(signal.SIGINT)
    with patient_signals() as outer, patient_signals() as stop:
        assert stop is outer and stop.unless_stopping(os.getpid) == os.getpid()
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        assert stop.is_stopping and stop.unless_stopping(os.getpid) is None
        assert "One more Ctrl-C" in capfd.readouterr().err
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
    assert signal.getsignal(signal.SIGINT) is before


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows has no hangup")
def test_under_nohup_a_hangup_stops_nothing():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with patient_signals() as stop:
            signal.raise_signal(signal.SIGHUP)
            assert not stop.is_stopping
    finally:
        signal.signal(signal.SIGHUP, before)
