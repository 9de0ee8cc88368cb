"""The line that a session's start shows to the person."""

import json
import os
import subprocess
import sys

import pytest

from librarian.domain.times import iso
from librarian.services.night import news
from librarian.services.night import run as dreaming

PORTS = [f"The API listens on port {port}." for port in (8080, 9090)]


@pytest.fixture
def start(tmp_path, clock):
    def run(**variables):
        clock.advance(seconds=1)
        variables |= {"LIBRARIAN_NOW": iso(clock()), "LIBRARIAN_HOOKS__SECONDS": "30", "TZ": "UTC"}
        done = subprocess.run(
            [sys.executable, "-m", "librarian", "hook", "SessionStart"],
            input=json.dumps({"cwd": str(tmp_path)}).encode(),
            capture_output=True,
            env=os.environ | variables,
            check=True,
        )
        clock.advance(seconds=1)
        return json.loads(done.stdout or "{}").get("systemMessage")

    return run


def test_news_is_told_once_and_at_most_once_a_day(library, say, start, clock):
    say(*PORTS)
    library.dream()
    assert start(LIBRARIAN_NOTIFY__HOOK="false") is None
    assert start() == "Librarian: 1 proposal to review: `librarian review`."
    say("Tags are signed.", "Tags are signed.")
    library.dream()
    assert start() is None
    clock.advance(days=1)
    library.dream()  # a quiet night does not bury the one before
    assert start() == "Librarian: 1 change made overnight: `librarian log`."
    clock.advance(days=1)
    assert start() is None


def test_what_has_been_reviewed_is_no_news(library, say, start):
    say(*PORTS)
    library.queue.reject(library.dream().proposed[0].id)
    assert start() is None


@pytest.mark.parametrize("retried", [False, True])
def test_a_failure_is_told_unless_a_retry_has_mended_it(library, start, home, clock, monkeypatch, retried):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(dreaming, "_pass", lambda *_: 1 / 0)
        library.dream()
    if retried:
        news.note_failure(home, clock())
        clock.advance(minutes=5)
        library.dream()
    assert start() == (None if retried else f"Librarian: {news.FAILURE}")


@pytest.mark.sqlite_only("it works on the file")
def test_a_night_that_could_not_open_the_store_is_told(cli, start, home, clock, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_NOW", iso(clock()))
    home.mkdir()
    (home / "librarian.db").write_bytes(b"junk" * 999)
    assert cli("dream", "--if-due").code == 1
    assert [start(), start()] == [f"Librarian: {news.FAILURE}", None]
