"""Redraws docs/images/review.png: a real dream over the memories below, in the real screen.

Run `python docs/screenshot.py`. It needs rsvg-convert and the Fira Code font.
"""

import asyncio
import subprocess
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from librarian.library import Library, Record, Settings
from review_tui.app import ReviewApp

PICTURE = Path(__file__).parent / "images" / "review.png"
MORNING = datetime(2026, 12, 1, 8, tzinfo=UTC)
SIZE = (128, 28)
# How often the first memory was used, then each thing said on the subject, in order.
SUBJECTS = [
    (90, "The staging API listens on port 8080.", "The staging API listens on port 9090."),
    (60, "CI runs on Node 20.", "CI runs on Node 22."),
    (14, *(f"Run the unit tests with `{tool} test` before every push." for tool in ("bun", "pnpm"))),
    (9, *(f"Build the web bundle with `{tool} run build`." for tool in ("bun", "pnpm"))),
    (4, *(f"Apply database migrations with `{tool} run migrate`." for tool in ("bun", "pnpm"))),
    (3, *(f"Regenerate the API client with `{tool} run codegen`." for tool in ("bun", "pnpm"))),
    (5, *(f"Backups are kept for {days} days." for days in (7, 14, 30))),
    (2, "Unit tests use Jest.", "We moved the unit tests from Jest to Vitest."),
    (1, "Uploads are limited to 10 MB.", "Uploads are limited to 25 MB."),
    (1, "Sessions expire after 30 minutes.", "Sessions expire after 2 hours."),
    (0, "Releases go out on Tuesdays.", "Releases go out on Thursdays."),
    (2, "Never force-push to main.", "Never force-push to the main branch."),
    (1, "Money is stored in cents.", "Money is stored in cents, as integers."),
    (0, "Keep pull requests small.", "Pull requests should be kept small."),
    (0, "Squash commits when merging.", "Squash commits when merging."),
    (0, "Dates are stored in UTC.", "Dates are stored in UTC."),
]


def records() -> Iterator[Record]:
    for subject, (uses, *texts) in enumerate(SUBJECTS):
        for turn, text in enumerate(texts):
            yield Record(
                text=text,
                scope="project:shop",
                created_at=MORNING - timedelta(days=280 - 3 * subject - 110 * turn),
                use_count=0 if turn else uses,
                line=1 + subject + turn * len(SUBJECTS),
            )


async def photograph(library: Library) -> str:
    app = ReviewApp(library)
    app.theme = "night"
    async with app.run_test(size=SIZE) as pilot:
        await pilot.press("a", "a")  # a morning under way
        await pilot.pause()
        return app.export_screenshot()


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as home,
        Library(home, settings=Settings.defaults(), clock=lambda: MORNING, actor="you") as library,
    ):
        library.import_records(records(), source="memories.jsonl")
        library.dream()
        svg = asyncio.run(photograph(library))
    # Without this, rsvg-convert drops the spaces that hold the columns in line.
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    # It also ignores textLength: take up Fira Code's excess over Rich's 12.2 px a cell.
    svg = svg.replace("font-size: 20px;", "font-size: 20px; letter-spacing: -0.108px;")
    subprocess.run(["rsvg-convert", "--output", PICTURE], input=svg.encode(), check=True)


if __name__ == "__main__":
    main()
