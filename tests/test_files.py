import errno
import os
import subprocess
import sys

import pytest

from activecc._files import replacing, sync

fcntl = pytest.importorskip("fcntl")

KILLED = """
import os, sys
from activecc._files import replacing
with replacing(sys.argv[1]) as draft:
    draft.write_text("half")
    os._exit(9)
"""


def write(path, text):
    with replacing(path) as draft:
        draft.write_text(text)


def test_a_killed_write_spoils_nothing_and_its_draft_goes_once_it_is_old(tmp_path):
    write(tmp_path / "a.csv", "old")
    subprocess.run([sys.executable, "-c", KILLED, tmp_path / "a.csv"], check=False)
    (abandoned,) = tmp_path.glob(".*")
    for path in (abandoned, tmp_path / "a.csv"):
        os.utime(path, (0, 0))
    with replacing(tmp_path / "b.csv") as draft:
        draft.write_text("slow")
        write(tmp_path / "c.csv", "quick")
    found = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert found == {"a.csv": "old", "b.csv": "slow", "c.csv": "quick"}


def test_the_content_is_synced_before_the_rename_and_the_folder_after(tmp_path, monkeypatch):
    target, seen = tmp_path / "a.csv", []
    monkeypatch.setattr(
        "activecc._files.sync", lambda file: seen.append((os.fstat(file).st_ino, target.exists()))
    )
    write(target, "new")
    assert seen == [(target.stat().st_ino, False), (tmp_path.stat().st_ino, True)]


@pytest.mark.parametrize(("is_refused", "expected"), [(False, [51]), (True, [51, "fsync"])])
def test_macos_flushes_the_drive_where_it_can(monkeypatch, is_refused, expected):
    def control(_, command):
        calls.append(command)
        if is_refused:
            raise OSError(errno.ENOTSUP, "Not supported")

    calls = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda _: calls.append("fsync"))
    sync(0)
    assert calls == expected
