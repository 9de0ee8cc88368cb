"""A clock that is set back stops neither the checks nor the dreams."""

import logging
import queue
from datetime import datetime, timedelta

import pytest

from librarian.daemon import nightly


def test_the_ticks_go_on(tmp_path, monkeypatch):
    class WallClock(datetime):
        behind = timedelta()

        @classmethod
        def now(cls, zone=None):
            return datetime.now(zone) - cls.behind

    ticks = queue.Queue()
    monkeypatch.setattr("apscheduler.schedulers.base.datetime", WallClock)
    monkeypatch.setattr(nightly, "datetime", WallClock)
    monkeypatch.setattr(nightly._Ticker, "tick", lambda _: ticks.put(WallClock.behind))
    with nightly._ticking(tmp_path, logging.getLogger(__name__), 0.02):
        ticks.get(timeout=10)
        WallClock.behind = timedelta(days=1)
        since = 0
        while since < 5:
            since += bool(ticks.get(timeout=10))


def test_a_night_that_comes_round_again_gets_one_dream(library, clock):
    for _ in range(3):
        clock.advance(days=1)
        library.dream()
    clock.advance(days=-3)
    for _ in range(3):
        clock.advance(days=1)
        assert library.is_due()
        library.dream()
        assert not library.is_due()


def test_a_retry_does_not_wait_for_a_time_that_was_taken_back(library, clock, monkeypatch):
    monkeypatch.setattr("librarian.services.night.run._pass", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        library.dream()
    assert not library.is_due()
    clock.advance(minutes=-30)
    assert library.is_due()
