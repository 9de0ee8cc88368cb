"""Redraws docs/images/review.png: a real dream over one store of the gold corpus, in the real screen.

Run `python docs/screenshot.py`. It needs rsvg-convert and the Fira Code font.
"""

import asyncio
import subprocess
import tempfile
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from librarian.library import Library, Settings
from review_tui.app import ReviewApp

STORE = files("gold_corpus") / "stores" / "solo.jsonl"
PICTURE = Path(__file__).parent / "images" / "review.png"
MORNING = datetime(2026, 12, 1, 8, tzinfo=UTC)
SIZE = (128, 28)


async def photograph(library: Library) -> str:
    app = ReviewApp(library)
    app.theme = "night"
    async with app.run_test(size=SIZE) as pilot:
        # A morning under way, stopped at the first pair after the top two that swaps one thing for another.
        await pilot.press("a", "a")
        for proposal in library.queue.pending():
            if len(proposal.memories) == 2 and proposal.group:
                break
            await pilot.press("a")
        await pilot.pause()
        return app.export_screenshot()


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as home,
        Library(home, settings=Settings.defaults(), clock=lambda: MORNING, actor="you") as library,
    ):
        library.import_files([str(STORE)])
        library.dream()
        svg = asyncio.run(photograph(library))
    # Without this, rsvg-convert drops the spaces that hold the columns in line.
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    # It also ignores textLength: take up Fira Code's excess over Rich's 12.2 px a cell.
    svg = svg.replace("font-size: 20px;", "font-size: 20px; letter-spacing: -0.108px;")
    subprocess.run(["rsvg-convert", "--output", PICTURE], input=svg.encode(), check=True)


if __name__ == "__main__":
    main()
