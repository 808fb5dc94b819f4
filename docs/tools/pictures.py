"""Take the pictures of the tutorial. The true labels give the answers."""

import io
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from activecc import LabelOracle, open_session

IMAGES = Path(__file__).parents[1] / "images"
COMMAND = [sys.executable, "-m", "activecc"]
ANSWERS = 80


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


def main(folder):
    journal, report = folder / "tutorial.jsonl", folder / "report.html"
    answer(journal)
    subprocess.run([*COMMAND, "export", journal, "--report", report], check=True)
    serve = [*COMMAND, "label", "banking10", "--journal", journal, "--web", "--choices"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with (
        subprocess.Popen([*serve, "--no-browser"], cwd=folder, **pipes) as server,
        sync_playwright() as playwright,
    ):
        try:
            link = next(
                found[0] for line in server.stdout if (found := re.search(r"http\S+", line))
            )
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            take(browser, link, "labelling.png", 1280, 900)
            take(browser, report.as_uri(), "report.png", 1100, 1000)
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
