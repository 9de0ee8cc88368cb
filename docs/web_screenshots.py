"""Redraws docs/images/web-*.png: a real server and real dreams over the gold corpus's solo developer.

Run `python docs/web_screenshots.py`. It needs Playwright, and Chromium on PATH.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from screenshot import MORNING, records

import gold_corpus
from librarian.library import Library, QueueFilter, Settings

IMAGES = Path(__file__).parent / "images"
CORPUS = Path(gold_corpus.__file__).parent / "stores" / "solo.jsonl"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def live(home: str) -> None:
    """Four nights, with half of the queue reviewed after each but the last."""
    now = MORNING - timedelta(days=4, hours=5)
    with Library(home, settings=Settings.defaults(), clock=lambda: now, actor="you") as library:
        library.import_files([CORPUS])
        for _ in range(3):
            now += timedelta(days=1)
            library.dream()
            waiting = library.queue.needing_no_pick(library.queue.ids(QueueFilter()))
            library.queue.accept_each(waiting[::2])
        now += timedelta(days=1)
        library.import_records(records(), source="memories.jsonl")
        library.dream()


def photograph(page: Page) -> None:
    def press(*keys: str) -> None:
        for key in keys:
            page.keyboard.press(key)
            page.wait_for_selector("body:not([data-busy])")

    page.wait_for_selector("#tabs .badge")
    press("a", "a")  # a morning under way
    page.wait_for_selector("text=The same change")
    page.wait_for_timeout(1000)  # for the count beside the tab to catch up
    page.screenshot(path=IMAGES / "web-review.png")
    press("5", "t")
    page.screenshot(path=IMAGES / "web-graph.png", animations="disabled")


def main() -> None:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        live(home)
        serve = [sys.executable, "-m", "librarian", "serve"]
        env = os.environ | {"LIBRARIAN_HOME": home, "LIBRARIAN_NOW": MORNING.isoformat()}
        token = subprocess.check_output([*serve, "--print-token", "operator"], env=env, text=True).strip()
        with subprocess.Popen([*serve, "--port", "0"], env=env, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = next(
                    found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+", line))
                )
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
                page = browser.new_page(viewport={"width": 1440, "height": 860}, color_scheme="dark")
                page.goto(f"{url}/#token={token}")
                photograph(page)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
