import os
import subprocess
import sys
from pathlib import Path

import pytest

STUCK = """
import subprocess
import pytest

def child():
    return subprocess.Popen(["sleep", "30"], stdout=subprocess.PIPE)

@pytest.fixture
def waited_for():
    yield (process := child())
    try:
        process.wait()
    finally:
        process.kill()

def test_fails(waited_for):
    assert False

def test_blocks():
    try:
        with child() as process:
            process.stdout.read()
    finally:
        print("still running:", process.poll() is None)
        process.kill()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="there a timeout ends the whole process")
def test_cleaning_up_after_a_stuck_process_is_broken_off(tmp_path):
    (tmp_path / "test_stuck.py").write_text(STUCK)
    command = [sys.executable, "-m", "pytest", "-p", "timeout", "-p", "time_limits", "--timeout=.5"]
    only_these = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(Path(__file__).parent)}
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | only_these, capture_output=True, text=True
    )
    assert "2 failed, 1 error" in done.stdout
    assert "still running: True" in done.stdout
