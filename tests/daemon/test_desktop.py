import logging
import threading
from types import SimpleNamespace

import pytest

from librarian.daemon import desktop, nightly
from librarian.daemon.child import ChildExit
from librarian.services.night import news


@pytest.fixture
def shown(tmp_path, monkeypatch):
    """The words of each notification. Stand-ins for both programs are all that is on PATH."""
    (folder := tmp_path / "bin").mkdir()
    (log := tmp_path / "shown").touch()
    for name in ("notify-send", "osascript"):
        (folder / name).write_text(f"#!/bin/sh\nfor last; do :; done\necho \"$last\" >> '{log}'\nexit 1\n")
        (folder / name).chmod(0o755)
    for name in ("LIBRARIAN_NOTIFY__DESKTOP", "DBUS_SESSION_BUS_ADDRESS", "WAYLAND_DISPLAY", "DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    (tmp_path / "bus").touch()  # all that cron can know of a desktop
    return lambda: log.read_text().splitlines()


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_a_night_with_news_is_shown_as_counts_and_a_quiet_one_is_not(cli, say, shown, monkeypatch, platform):
    say("$(reboot) <b>now</b>", "$(reboot) <b>now</b>")
    assert cli("dream", "--if-due", "--dry-run").code == 0
    monkeypatch.setattr(desktop, "sys", SimpleNamespace(platform=platform))
    for day in (1, 2):
        monkeypatch.setenv("LIBRARIAN_NOW", f"2026-12-0{day}T12:00:00Z")
        assert cli("dream", "--if-due").code == 0
    assert shown() == ["1 change made overnight: `librarian log`."]


@pytest.mark.sqlite_only("it works on the file")
def test_a_failure_is_shown_once_a_day_however_often_it_is_retried(cli, shown, home, monkeypatch):
    home.mkdir()
    (home / "librarian.db").write_bytes(b"junk" * 999)
    for time in ("01T12:00", "01T12:05", "02T12:00"):
        monkeypatch.setenv("LIBRARIAN_NOW", f"2026-12-{time}:00Z")
        assert cli("dream", "--if-due").code == 1
    assert shown() == [news.FAILURE] * 2


def test_the_daemon_tells_of_a_dream_that_was_killed(shown, home, monkeypatch):
    home.mkdir()
    monkeypatch.setattr(nightly, "run_dream", lambda *_: ChildExit(False, "it was ended by a signal", ""))
    nightly._Ticker(home, logging.Logger("test"), threading.Event()).tick()
    assert shown() == [news.FAILURE] and news.last_failure(home)


@pytest.mark.parametrize("why", ["by hand", "turned off", "no desktop", "no program"])
def test_nothing_is_shown(cli, say, shown, home, tmp_path, monkeypatch, why):
    say("Tags are signed.", "Tags are signed.")
    monkeypatch.setattr(desktop, "sys", SimpleNamespace(platform="linux"))
    if why == "turned off":
        (home / "config.toml").write_text("[notify]\ndesktop = false\n")
    elif why != "by hand":
        (tmp_path / ("bus" if why == "no desktop" else "bin/notify-send")).unlink()
    assert cli("dream", *["--if-due"] * (why != "by hand")).code == 0
    assert shown() == []
