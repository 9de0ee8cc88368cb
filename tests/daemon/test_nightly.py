"""Real daemon processes, which run real dreams. Only the clock and the pace of the ticks are the test's."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from librarian.daemon.presence import daemon_running
from librarian.library import Library

# The clock follows a file. The child's command can be swapped for one with a fault.
DAEMON = """
import os, sys, threading, time
from pathlib import Path
from librarian.daemon import child
from librarian.daemon.nightly import run_daemon

clock, fault = Path(sys.argv[1]), Path(sys.argv[2])
real = child.librarian_command
child.librarian_command = lambda *words: [sys.executable, str(fault)] if fault.exists() else real(*words)

def follow():
    while True:
        os.environ["LIBRARIAN_NOW"] = clock.read_text()
        time.sleep(0.02)

os.environ["LIBRARIAN_NOW"] = clock.read_text()
threading.Thread(target=follow, daemon=True).start()
run_daemon(Path(os.environ["LIBRARIAN_HOME"]), tick_seconds=0.1)
"""
# Outlasts many ticks, for showing that nothing more happens.
A_WHILE = 0.6


class Daemon:
    def __init__(self, home, folder):
        self.home, self.clock, self.fault = home, folder / "clock", folder / "fault.py"
        self.process = None

    def set_clock(self, now):
        self.clock.with_suffix(".new").write_text(now)
        self.clock.with_suffix(".new").replace(self.clock)

    def start(self, now):
        self.set_clock(now)
        self.process = subprocess.Popen([sys.executable, "-c", DAEMON, self.clock, self.fault])

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(30)

    @property
    def log(self):
        path = self.home / "daemon.log"
        return path.read_text() if path.exists() else ""

    def until(self, happened):
        deadline = time.monotonic() + 90
        while not happened():
            assert self.process.poll() is None, self.log
            assert time.monotonic() < deadline, self.log
            time.sleep(0.05)

    def says(self, words, times=1):
        self.until(lambda: self.log.count(words) >= times)

    def dreams(self):
        with Library(self.home) as library:
            return [dream.state for dream in reversed(library.history.dreams())]


@pytest.fixture
def daemon(home, tmp_path, monkeypatch):
    # Central European time, as a rule that needs no zone database. The clocks go forward on 29 March 2026.
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    daemon = Daemon(home, tmp_path)
    yield daemon
    if daemon.process and daemon.process.poll() is None:
        daemon.stop()


@pytest.mark.long
def test_it_dreams_once_a_local_night_and_catches_up_after_sleep_and_downtime(daemon):
    daemon.start("2026-03-28T15:00+01:00")
    daemon.says("the next dream is due at 2026-03-29 03:00")
    daemon.set_clock("2026-03-29T01:59+01:00")  # a minute before three, on the night that lacks an hour
    time.sleep(A_WHILE)
    assert daemon.log.count("starting a dream") == 1

    daemon.set_clock("2026-03-29T03:00+02:00")
    daemon.says("the next dream is due at 2026-03-30 03:00")
    daemon.set_clock("2026-04-03T09:30+02:00")  # the lid opens, five nights later
    daemon.says("the next dream is due at 2026-04-04 03:00")
    assert daemon.stop() == 0

    daemon.start("2026-04-03T23:00+02:00")  # a restart does not repeat a night
    daemon.says("the next dream is due at 2026-04-04 03:00", times=2)
    assert daemon.dreams() == ["done"] * 3
    assert "dream d3 made 0 changes and 0 proposals" in daemon.log
    assert (daemon.home / "daemon.log").stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_a_failed_dream_is_logged_and_retried_after_a_growing_wait(daemon, home):
    with Library(home) as library:
        library.memories.add("The launch code is in the vault.")
        library.memories.add("The launch code is in the vault.")
    (home / "backups").write_text("a file, so that the backup before the merge fails")
    daemon.start("2026-06-01T03:00+02:00")
    daemon.says("the next dream is due at 2026-06-01 03:05")
    assert re.search(r"ERROR the dream failed.*backups", daemon.log, re.DOTALL)
    daemon.set_clock("2026-06-01T03:05+02:00")
    daemon.says("the next dream is due at 2026-06-01 03:15")
    (home / "backups").unlink()
    daemon.set_clock("2026-06-01T03:15+02:00")
    daemon.says("the next dream is due at 2026-06-02 03:00")
    assert daemon.dreams() == ["failed", "failed", "done"]
    assert "dream d3 made 1 change" in daemon.log
    assert "launch code" not in daemon.log


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs /proc")
@pytest.mark.long
def test_it_holds_no_model_after_a_dream_that_used_one(daemon, home):
    with Library(home) as library:
        library.memories.add("Refunds are accepted for 14 days.")
        library.memories.add("Refunds are accepted for 30 days.")
    daemon.start("2026-06-01T03:00+02:00")
    daemon.says("the next dream is due")
    assert "made 0 changes and 1 proposal" in daemon.log
    loaded = Path(f"/proc/{daemon.process.pid}/maps").read_text()
    assert "sqlite" in loaded
    assert not re.search("onnx|torch|tokenizers", loaded)


@pytest.mark.slow
def test_a_dream_that_dies_unrecorded_is_not_started_on_every_tick(daemon, tmp_path):
    starts = tmp_path / "starts"
    daemon.fault.write_text(
        f"import sys, time; print(time.time(), file=open({str(starts)!r}, 'a')); sys.exit('broken \\x1b[2J')"
    )
    daemon.start("2026-06-01T03:00+02:00")
    daemon.says("the dream failed: it exited with 1", times=5)
    fourth, fifth = map(float, starts.read_text().split()[3:5])
    assert fifth - fourth > 0.6  # eight ticks
    assert "broken \\x1b[2J" in daemon.log


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=lambda number: number.name)
@pytest.mark.long
def test_a_signal_stops_it_cleanly_and_its_dream_too(daemon, tmp_path, number):
    started = tmp_path / "started"
    daemon.fault.write_text(
        f"import os, time; os.symlink(str(os.getpid()), {str(started)!r}); time.sleep(90)"
    )
    daemon.start("2026-06-01T03:00+02:00")
    daemon.until(started.is_symlink)
    assert daemon.stop(number) == 0
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.readlink().name), 0)
    assert "stopped before it finished" in daemon.log
    assert daemon.log.endswith(f"stopped by {number.name}\n")
    assert not daemon_running(daemon.home)


@pytest.mark.long
def test_a_home_has_one_daemon_and_a_killed_one_leaves_no_lock(daemon, home):
    with Library(home) as library:
        library.dream()
        daemon.start(library.now().isoformat())
    daemon.says("the next dream is due")
    assert daemon_running(home)
    second = subprocess.run([sys.executable, "-m", "librarian", "daemon"], capture_output=True, timeout=60)
    assert second.returncode == 1
    assert b"a daemon is already running" in second.stderr
    daemon.stop(signal.SIGKILL)
    assert not daemon_running(home)


@pytest.mark.slow
def test_it_outlives_a_broken_setting_and_dreams_once_that_is_mended(daemon, home):
    home.mkdir()
    (home / "config.toml").write_text("[dream]\nhour = 99\n")
    daemon.start("2026-06-01T12:00+02:00")
    daemon.says("cannot tell whether a dream is due")
    (home / "config.toml").write_text("[dream]\nhour = 5\n")
    daemon.says("the next dream is due at 2026-06-02 05:00")
    assert daemon.dreams() == ["done"]
