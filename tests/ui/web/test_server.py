"""However the real program ends, the result is written or it says why not."""

import signal
import sys
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.usefixtures("shop")
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")


def test_finish_asks_first_and_writes_first(start, visit, person, expect):
    (folder := Path("results")).mkdir()
    process, link = start("shop.csv --truth kind -o results/out.csv")
    page = visit(link)
    person.look(page)
    page.keyboard.press("q")
    expect(page.locator("dialog")).to_contain_text("Finish?")
    page.keyboard.press("Escape")
    folder.rmdir()
    page.keyboard.press("q")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_contain_text("its folder does not exist")
    folder.mkdir()
    page.get_by_role("button", name="Write the result").click()
    expect(page.locator("#finished")).to_contain_text(str((folder / "out.csv").resolve()))
    assert len(pd.read_csv(folder / "out.csv")) == 45
    assert "Wrote the clusters" in process.stdout.read() and process.wait() == 0


@posix
@pytest.mark.parametrize("names", [("SIGINT", "SIGINT"), ("SIGTERM",), ("SIGHUP",)])
def test_a_signal_leaves_a_current_result(start, needs, names):
    needs("httpx")
    import httpx

    # Under nohup the program would inherit an ignored hangup, and rightly go on.
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    try:
        process, link = start("shop.csv --truth kind")
    finally:
        signal.signal(signal.SIGHUP, inherited)
    step = {"action": "move", "rows": [0, 3], "target": "last word"}
    httpx.post(link.replace("/?", "/api/step?"), json=step, timeout=60, trust_env=False)
    for name in names:
        process.send_signal(getattr(signal, name))
    assert "Wrote the clusters" in process.stdout.read() and process.wait() == 0
    assert pd.read_csv("shop.clusters.csv")["cluster_name"][3] == "last word"
