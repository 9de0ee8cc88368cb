"""Homes prepared once by a real dream, and an operator to sit in front of a copy of one."""

import asyncio
import shutil
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta

import pytest
from textual import events
from textual.worker import WorkerCancelled

from librarian.library import Library, Record, Settings
from review_tui.app import ReviewApp

NOW = datetime(2026, 12, 1, 8, tzinfo=UTC)
HOSTILE = "Print [bold red]alerts[/] with \x1b[2J and \u202ereversed [@click=app.quit]text[/]."


def said(scope, *texts, dated=True):
    """The texts, a month apart."""
    start = NOW - timedelta(days=400)
    return [
        Record(
            text=text, scope=f"project:{scope}", created_at=start + timedelta(days=30 * n) if dated else None
        )
        for n, text in enumerate(texts)
    ]


def open_library(home, now=NOW, **dream):
    shipped = Settings.defaults()
    settings = shipped.model_copy(update={"dream": shipped.dream.model_copy(update=dream)})
    return Library(home, settings=settings, clock=lambda: now, actor="you")


def dreamt(home, records, **dream):
    with open_library(home, **dream) as library:
        library.import_records(records, source="notes.jsonl")
        library.dream()
    return home


@pytest.fixture(scope="session")
def varied_home(tmp_path_factory):
    """One of each kind, each in a scope of its own name."""
    jobs = ("Build the web bundle", "Apply the database migrations", "Check the spelling of the docs")
    tools = [
        record
        for job, script in zip(jobs, ("build", "migrate", "spell"), strict=True)
        for record in said("group", f"{job} with `bun run {script}`.", f"{job} with `pnpm run {script}`.")
    ]
    records = [
        *said("pair", "The API listens on port 8080.", "The API listens on port 9090."),
        *said("chain", *(f"Backups are kept for {days} days." for days in (7, 14, 30))),
        *said("contest", "The cache holds 500 entries.", "The cache holds 900 entries.", dated=False),
        *said("copies", "Tags are signed.", "Tags are signed."),
        *tools,
    ]
    return dreamt(tmp_path_factory.mktemp("varied") / "home", records)


@pytest.fixture(scope="session")
def crowded_home(tmp_path_factory):
    """Sixty merges, which need no judgement: exact copies, with the dream told to ask."""
    records = [record for n in range(60) for record in said(f"s{n}", *[f"Shelf {n} is full."] * 2)]
    return dreamt(tmp_path_factory.mktemp("crowded") / "home", records, duplicates="ask")


@pytest.fixture(scope="session")
def awkward_home(tmp_path_factory):
    records = [
        *said("hostile", HOSTILE, HOSTILE),
        *said("hundreds", "Squash before merging.") * 300,
        *said("long", *["漢字かな" * 5400] * 2),
    ]
    return dreamt(tmp_path_factory.mktemp("awkward") / "home", records, duplicates="ask")


@pytest.fixture
def varied(varied_home, home):
    return open_library(shutil.copytree(varied_home, home))


@pytest.fixture
def crowded(crowded_home, home):
    return open_library(shutil.copytree(crowded_home, home))


@pytest.fixture
def awkward(awkward_home, home):
    return open_library(shutil.copytree(awkward_home, home))


@pytest.fixture
def library_at(home):
    """The test's home, so many days after its dream."""
    return lambda days=0, **dream: open_library(home, NOW + timedelta(days=days), **dream)


class Operator:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        """All in one burst, as a fast typist's keys arrive. Returns the screen once it has settled."""
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))
        return await self.sees()

    async def sees(self):
        await self._settled()
        if self.app.workers:
            with suppress(WorkerCancelled):  # its dialog closed just before its thread returned
                await self.app.workers.wait_for_complete()
            return await self.sees()
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in strips)

    async def _settled(self):
        """Until no task can run and nothing is left to paint.

        The pilot's own pause ends when the process has used no CPU for 20 ms, as on any busy machine.
        """
        runnable = asyncio.get_running_loop()._ready
        await self.pilot.pause(0)
        while True:
            while runnable:
                await asyncio.sleep(0)
            self.app.screen._on_timer_update()
            if not runnable:
                return

    async def find(self, text):
        return await self.press("slash", *text, "enter")


@pytest.fixture
def review():
    @asynccontextmanager
    async def sit_down(library, size=(80, 24)):
        async with ReviewApp(library).run_test(size=size) as pilot:
            yield Operator(pilot)

    return sit_down
