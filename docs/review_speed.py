"""Prints the figures under "The speed of the review screen" in docs/figures.md.

Run `python docs/review_speed.py`.
"""

import asyncio
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from textual import events

from librarian.library import Library, Record, Settings
from review_tui.app import ReviewApp

SIZES = FEW, MANY = 50, 5_000
RUNS, PRESSES = 3, 10
OPENING = "Opening the screen, imports aside"
KEYS = {"Moving a row": "j", "Accepting one": "a"}


def fill(home: Path, proposals: int) -> None:
    """Exact copies, with the dream told to ask, so that the queue's length is certain."""
    shipped = Settings.defaults()
    asking = shipped.model_copy(update={"dream": shipped.dream.model_copy(update={"duplicates": "ask"})})
    records = [Record(text=f"Shelf {n % 50} is full.", scope=f"project:s{n}") for n in range(proposals)]
    with Library(home, settings=asking) as library:
        library.import_records(records * 2, source="notes.jsonl")
        library.dream()
        assert library.queue.count() == proposals


async def sit_down(library: Library, seconds: dict[str, list[float]]) -> None:
    library.status()
    start = time.process_time()
    app = ReviewApp(library)
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.pause(0.1)
        seconds[OPENING].append(time.process_time() - start)
        await pilot.press("m")
        for step, key in KEYS.items():
            for _ in range(PRESSES):
                start = time.process_time()
                app.post_message(events.Key(key, key))
                await pilot.pause(0.05)
                seconds[step].append(time.process_time() - start)


def main() -> None:
    seconds: dict[int, dict[str, list[float]]] = {size: defaultdict(list) for size in SIZES}
    with tempfile.TemporaryDirectory() as scratch:
        for size in SIZES:
            fill(Path(scratch, str(size)), size)
        for run, size in enumerate(SIZES * RUNS):
            with Library(shutil.copytree(Path(scratch, str(size)), Path(scratch, f"run{run}"))) as library:
                asyncio.run(sit_down(library, seconds[size]))
    for step in (OPENING, *KEYS):
        few, many = (statistics.median(seconds[size][step]) for size in SIZES)
        print(f"| {step} | {many / few:.1f} |")


if __name__ == "__main__":
    main()
