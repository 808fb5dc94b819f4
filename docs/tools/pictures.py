"""Take the manual's pictures, or only the named ones. The true labels give the answers."""

import io
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from activecc import LabelOracle, open_session

IMAGES = Path(__file__).parents[1] / "images"
COMMAND = [sys.executable, "-m", "activecc"]
ANSWERS, ANSWERS_ON_DUPLICATES = 80, 25


def answer(journal):
    with open_session("banking10", journal=journal) as session:
        session.run(LabelOracle(session.to_frame()["label"]), budget=ANSWERS)
        for cluster, name in session.summary()["suggested_name"].items():
            session.name_cluster(cluster, name)


def take(browser, address, name, width, height):
    page = browser.new_page(viewport={"width": width, "height": height})
    page.goto(address)
    page.wait_for_timeout(5_000)  # until the map is drawn
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(IMAGES / name, optimize=True)


@contextmanager
def served(data, journal, *options):
    """The link to the page."""
    command = [*COMMAND, "label", data, "--journal", journal, "--web", "--no-browser", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=journal.parent, **pipes) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http\S+", line)))
        finally:
            server.terminate()


def tutorial(browser, folder):
    journal, report = folder / "tutorial.jsonl", folder / "report.html"
    answer(journal)
    subprocess.run([*COMMAND, "export", journal, "--report", report], check=True)
    with served("banking10", journal, "--choices") as link:
        take(browser, link, "labelling.png", 1280, 900)
    take(browser, report.as_uri(), "report.png", 1100, 1000)


def duplicates(browser, folder):
    journal = folder / "schools.jsonl"
    with open_session("schools", duplicates=True, journal=journal) as session:
        session.run(LabelOracle(session.to_frame()["label"]), budget=ANSWERS_ON_DUPLICATES)
    with served("schools", journal) as link:
        take(browser, link, "duplicates.png", 1280, 900)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for pictures in (tutorial, duplicates):
            if pictures.__name__ in (sys.argv[1:] or [pictures.__name__]):
                pictures(chromium, Path(scratch))
