import time
from datetime import UTC, datetime, timedelta

import pytest

from librarian.library import Library, Settings


@pytest.fixture(autouse=True)
def berlin(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def dreams_while_ticking(library, clock, hours):
    """The local times at which a schedule that asks every half hour would dream."""
    times = []
    for _ in range(hours * 2):
        clock.advance(minutes=30)
        if library.dream_if_due():
            times.append(f"{clock.now.astimezone():%d %H:%M}")
    return times


@pytest.mark.parametrize(
    ("start", "wanted"),
    [
        ((2026, 12, 1), ["02 02:00", "03 02:00"]),
        ((2026, 3, 28), ["29 03:00", "30 02:00"]),  # 02:00 is skipped
        ((2026, 10, 24), ["25 02:00", "26 02:00"]),  # 02:00 comes twice
    ],
)
def test_there_is_one_dream_a_local_night(home, clock, start, wanted):
    clock.now = datetime(*start, 12, tzinfo=UTC)
    library = Library(home, clock=clock, settings=Settings(dream={"hour": 2}))
    library.dream()
    assert dreams_while_ticking(library, clock, 48) == wanted


def test_a_missed_night_is_a_warning_and_is_caught_up_once(library, clock):
    library.dream()
    clock.advance(hours=20)
    assert library.status().warnings == ()
    clock.advance(hours=52)
    assert library.status().warnings == ("3 nights missed: the last good dream was on 2026-12-01",)
    assert len(dreams_while_ticking(library, clock, 3)) == 1
    assert library.status().warnings == ()


def test_a_store_that_has_never_dreamt_is_a_warning_after_a_day(library, clock):
    library.memories.add("Use tabs.")
    assert library.status().warnings == ()
    clock.advance(days=2)
    assert "none has run yet" in library.status().warnings[0]


def test_a_failure_is_retried_after_a_growing_wait(library, clock, monkeypatch):
    monkeypatch.setattr("librarian.dream.planner.route", None)
    waits = []
    for _ in range(3):
        with pytest.raises(TypeError):
            library.dream_if_due()
        assert not library.is_due()
        waits.append(library.next_dream() - clock.now)
        clock.now = library.next_dream()
    assert waits == [timedelta(minutes=minutes) for minutes in (5, 10, 20)]


def test_a_dream_under_a_clock_set_ahead_does_not_cancel_the_real_nights(library, clock):
    clock.advance(days=400)
    library.dream()
    clock.advance(days=-400)
    assert library.is_due()
