"""The daemon: every few minutes, ask the database whether a dream is due.

A job set for one hour would be lost to sleep, downtime or a change of the clocks. A tick is not.
"""

import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TYPE_CHECKING

from librarian.daemon.child import run_dream
from librarian.daemon.desktop import announce_failure
from librarian.daemon.presence import only_daemon
from librarian.daemon.signals import on_ending
from librarian.domain.errors import LibrarianError, StoreError
from librarian.text.strings import visible

if TYPE_CHECKING:
    from apscheduler.schedulers.background import BackgroundScheduler

TICK_SECONDS = 300
_LONGEST_WAIT_TICKS = 12  # an hour
_LOG_BYTES = 1024**2  # years of nights
_OLD_LOGS = 3


def run_daemon(home: Path, *, tick_seconds: float = TICK_SECONDS) -> None:
    """Dream once a night until SIGTERM, SIGINT or SIGHUP. Call it from the main thread."""
    received: list[int] = []
    with on_ending(received.append), _in_charge(home.absolute()) as log:
        with _ticking(home.absolute(), log, tick_seconds):
            # A handler that set an event itself could deadlock on the event's lock.
            while not received:
                time.sleep(0.5)
        log.info("stopped by %s", signal.Signals(received[0]).name)


@contextmanager
def dreaming_nightly(home: Path) -> Iterator[None]:
    """The schedule runs in the background for the length of the block, and then stops any dream."""
    with _in_charge(home.absolute()) as log:
        with _ticking(home.absolute(), log, TICK_SECONDS):
            yield
        log.info("stopped")


@contextmanager
def _in_charge(home: Path) -> Iterator[logging.Logger]:
    """Holds the home's one daemon lock, and gives the log."""
    with ExitStack() as held:
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            held.enter_context(only_daemon(home))
            log = held.enter_context(_open_log(home))
        except OSError as error:
            raise StoreError(
                f"the daemon cannot write in {home}: {error.strerror}",
                hint="set LIBRARIAN_HOME to a folder that you own",
            ) from None
        yield log


@contextmanager
def _ticking(home: Path, log: logging.Logger, tick_seconds: float) -> Iterator[None]:
    from apscheduler.schedulers.background import BackgroundScheduler

    stop = threading.Event()
    # APScheduler warns of each tick that it drops during a long dream, which is as intended.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    scheduler = BackgroundScheduler(timezone=UTC)
    scheduler.add_job(
        _Ticker(home, log, stop).tick,
        "interval",
        seconds=tick_seconds,
        next_run_time=datetime.now(UTC),
        coalesce=True,
        max_instances=1,
        misfire_grace_time=None,
    )
    log.info("started for %s as process %d", home, os.getpid())
    scheduler.start()
    follower = threading.Thread(target=_follow_the_clock, args=(scheduler, stop, tick_seconds), daemon=True)
    follower.start()
    try:
        yield
    finally:
        stop.set()
        follower.join()
        scheduler.shutdown(wait=True)


def _follow_the_clock(scheduler: "BackgroundScheduler", stop: threading.Event, tick_seconds: float) -> None:
    """APScheduler waits for a time on the wall clock. If that is set back, so is the next tick."""
    while not stop.wait(tick_seconds):
        for job in scheduler.get_jobs():
            now = datetime.now(UTC)
            if (job.next_run_time - now).total_seconds() > tick_seconds:
                job.modify(next_run_time=now)


class _Ticker:
    def __init__(self, home: Path, log: logging.Logger, stop: threading.Event) -> None:
        self._home, self._log, self._stop = home, log, stop
        self._last_said = ""
        # The database holds the back-off for failures that it could record. This covers the others.
        self._wait_ticks = 0
        self._ticks_left = 0

    def tick(self) -> None:
        try:
            self._ticks_left -= 1
            if not self._is_due():
                self._wait_ticks = self._ticks_left = 0
            elif self._ticks_left <= 0 and not self._stop.is_set():
                self._dream()
        except Exception:
            self._log.exception("the tick failed, and will be tried again")

    def _is_due(self) -> bool:
        from librarian.library import Library

        time.tzset()  # a laptop may have moved to another zone
        try:
            with Library(self._home) as library:
                if library.is_due():
                    return True
                when = library.next_dream().astimezone()
        except LibrarianError as error:
            self._say_once(logging.ERROR, f"cannot tell whether a dream is due: {error.message}")
            # After an upgrade, the child is the newer release, and can read what this process cannot.
            return True
        self._say_once(logging.INFO, f"the next dream is due at {when:%Y-%m-%d %H:%M}")
        return False

    def _dream(self) -> None:
        self._wait_ticks = self._ticks_left = min(2 * self._wait_ticks or 1, _LONGEST_WAIT_TICKS)
        self._log.info("starting a dream")
        succeeded, summary, messages = run_dream(self._home, self._stop, "--if-due")
        if succeeded:
            self._log.info("%s", summary)
            if messages:
                self._log.warning("%s", messages)
        elif self._stop.is_set():
            self._log.info("the dream was stopped before it finished, and will be run again")
        else:
            self._log.error("%s", f"the dream failed: {summary}\n{messages}".strip())
            announce_failure(self._home)  # a dream that was killed could not announce it

    def _say_once(self, level: int, message: str) -> None:
        if message != self._last_said:
            self._log.log(level, "%s", message)
        self._last_said = message


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        descriptor = os.open(self.baseFilename, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        return os.fdopen(descriptor, "a", encoding="utf-8")


class _Harmless(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return visible(super().format(record)).replace("\n", "\n    ")


@contextmanager
def _open_log(home: Path) -> Iterator[logging.Logger]:
    """On stderr, and in a private file in the home that never grows large."""
    log = logging.Logger("librarian.daemon")
    file = _PrivateFile(home / "daemon.log", maxBytes=_LOG_BYTES, backupCount=_OLD_LOGS)
    for handler in (file, logging.StreamHandler()):
        handler.setFormatter(_Harmless("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
        log.addHandler(handler)
    try:
        yield log
    finally:
        file.close()
